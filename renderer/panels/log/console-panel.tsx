import { Terminal } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { logFilter, logPageOf } from "../../protocol/log-page.ts";
import { survey } from "../../session/survey.ts";
import { useMarks } from "../../stores/marks.ts";
import { usePlayback } from "../../stores/playback.ts";
import type { Run } from "../../stores/runs.ts";
import { useActiveRun } from "../../stores/selection.ts";
import { FIRST_WINDOW } from "../../stores/views.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { LogView } from "./log-view.tsx";

function NoLines({ run, filter }: { run: Run; filter: string }): ReactNode {
  const outcome = useMarks((marks) => marks[run.id]?.survey);
  if (!outcome) return <Empty icon={Terminal} title="Console output needs the simulation's code" />;
  if (outcome.state !== "done")
    return (
      <Unfinished outcome={outcome} runningTitle="Re-simulating the run" retry={() => void survey(run)} />
    );
  return <Empty icon={Terminal} title={filter ? "No line matches" : "The simulation printed nothing"} />;
}

export function ConsolePanel(): ReactNode {
  const run = useActiveRun();
  const tick = usePlayback((state) => state.tick);
  const printed = useMarks((marks) => marks[run.id]?.printed);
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
