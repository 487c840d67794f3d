import { TriangleAlert, Zap } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { LogView } from "./log-view.tsx";

function NoEvents({ filter, error }: { filter: string; error?: string }): ReactNode {
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The events cannot be read">
        {error}
      </Empty>
    );
  if (filter) return <Empty icon={Zap} title="No event matches" />;
  return (
    <Empty icon={Zap} title="No events">
      What the simulation passes to <code>ctx.emit</code> is listed here, with markers and rollbacks.
    </Empty>
  );
}

export function EventsPanel(): ReactNode {
  const run = useActiveRun();
  const tick = usePart(session.playback, (state) => state.tick);
  const scanned = usePart(session.scans, (scans) => scans[run.id]?.lanes);
  const [filter, setFilter] = useState("");
  const [window, setWindow] = useState(FIRST_WINDOW);
  const { value, error } = useWorkerQuery(run.reader, "eventRows", { filter, window, tick }, scanned);
  const empty =
    error || (value && scanned) ? (
      <NoEvents filter={filter} error={error} />
    ) : (
      <Loading title="Reading the events" />
    );
  return (
    <LogView
      title="Events"
      noun="event"
      page={value}
      filter={filter}
      empty={empty}
      onFilter={setFilter}
      onWindow={setWindow}
    />
  );
}
