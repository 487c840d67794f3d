import { TriangleAlert, Zap } from "lucide-react";
import { type ReactNode } from "react";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { useLogRequest } from "../shared/log-list.tsx";
import { TextLog } from "./text-log.tsx";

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
      This tab lists the events that the simulation emits with <code>ctx.emit</code>, as well as markers and
      rollbacks.
    </Empty>
  );
}

export function EventsPanel(): ReactNode {
  const run = useActiveRun();
  const request = useLogRequest("events");
  const lanes = usePart(session.scans, (scans) => scans[run.id]?.lanes);
  const damage = usePart(session.scans, (scans) => scans[run.id]?.damage);
  const batchCount = usePart(session.scans, (scans) => scans[run.id]?.batchCount);
  const revision = `${batchCount} ${request.searchRound}`;
  const { value: page, error } = useWorkerQuery(run.reader, "eventRows", request.query, revision);
  const caveats = damage && (
    <span className="tag tag-warning" title={damage}>
      some may be missing
    </span>
  );
  const empty =
    error || (page && lanes) ? (
      <NoEvents filter={request.query.filter} error={error} />
    ) : (
      <Loading title="Reading the events" />
    );
  return (
    <TextLog
      key={run.id}
      title="Events"
      noun="event"
      request={request}
      page={page}
      caveats={caveats}
      empty={empty}
    />
  );
}
