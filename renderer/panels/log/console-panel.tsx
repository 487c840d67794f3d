import { Terminal } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { ShownRun } from "../../model/runs.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import { logFilter, logPageOf } from "../../protocol/log-page.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { LogView } from "./log-view.tsx";

function NoLines({ run, filter }: { run: ShownRun; filter: string }): ReactNode {
  const status = usePart(session.scans, (scans) => scans[run.id]?.verification);
  if (!status) return <Empty icon={Terminal} title="Console output needs the simulation's code" />;
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle="Re-simulating the run"
        retry={() => void session.scans.verify(run)}
      />
    );
  return <Empty icon={Terminal} title={filter ? "No line matches" : "The simulation printed nothing"} />;
}

export function ConsolePanel(): ReactNode {
  const run = useActiveRun();
  const tick = usePart(session.playback, (state) => state.tick);
  const printed = usePart(session.scans, (scans) => scans[run.id]?.printed);
  const [filter, setFilter] = useState("");
  const [window, setWindow] = useState(FIRST_WINDOW);
  const rows = useMemo(() => (printed ?? []).filter(logFilter(filter)), [printed, filter]);
  const page = logPageOf(rows, { window, tick }, (row) => row);
  const empty = <NoLines run={run} filter={filter} />;
  return (
    <LogView
      title="Console"
      noun="line"
      page={page}
      filter={filter}
      empty={empty}
      onFilter={setFilter}
      onWindow={setWindow}
    />
  );
}
