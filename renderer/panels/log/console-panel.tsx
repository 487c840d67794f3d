import { Terminal, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { valueOf } from "../../model/jobs.ts";
import { loggedKey, placeOf } from "../../model/log-lines.ts";
import { logKey } from "../../model/notes.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { remarkOn, useLogLines } from "../shared/log-line-row.tsx";
import { useLogRequest } from "../shared/log-list.tsx";
import { CUT_HINT, TextLog } from "./text-log.tsx";

function NoLines({ run, filter, error }: { run: ShownRun; filter: string; error?: string }): ReactNode {
  const status = usePart(session.scans, (scans) => scans[run.id]?.verification);
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The console cannot be read">
        {error}
      </Empty>
    );
  if (!status) return <Empty icon={Terminal} title="Console output needs the simulation's code" />;
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle="Re-simulating the run"
        retry={() => void session.scans.verify(run)}
      />
    );
  if (filter) return <Empty icon={Terminal} title="No line matches" />;
  return (
    <Empty icon={Terminal} title="The simulation printed nothing">
      To print something now, select a line in the Source tab and type an expression.
    </Empty>
  );
}

/** Says so where the pass that fills the console stopped before the run's end. */
function EarlyEnd({ run }: { run: ShownRun }): ReactNode {
  const status = usePart(session.scans, (scans) => scans[run.id]?.verification);
  if (!status || status.state === "running") return null;
  const { mismatchTick, error } = valueOf(status) ?? {};
  const endTick = mismatchTick ?? error?.tick ?? Infinity;
  if (status.state === "done" && endTick >= run.info.lastTick) return null;
  return (
    <span className="tag tag-warning" title="The re-simulation stopped early. The Cause tab explains why.">
      {endTick < Infinity ? `ends at tick ${formatCount(endTick)}` : "incomplete"}
    </span>
  );
}

/** A tag for each log line whose values are not all there. */
function IncompleteLogs({ run }: { run: ShownRun }): ReactNode {
  const all = usePart(session.logLines);
  return useLogLines().map((log) => {
    const logged = all[loggedKey(run, log)];
    if (!logged || valueOf(logged.status)?.isCut === false) return null;
    const isRunning = logged.status.state === "running";
    return (
      <span key={logKey(log)} className={`tag ${isRunning ? "" : "tag-warning"}`} title={remarkOn(logged)}>
        {placeOf(log)} {isRunning ? "is being logged" : "is incomplete"}
      </span>
    );
  });
}

export function ConsolePanel(): ReactNode {
  const run = useActiveRun();
  const request = useLogRequest("console");
  const printedCount = usePart(session.scans, (scans) => scans[run.id]?.printedCount);
  const loggedCounts = usePart(session.logLines, (all) =>
    String(Object.values(all).map((logged) => logged?.ticks.length)),
  );
  const revision = `${printedCount} ${loggedCounts} ${request.searchRound}`;
  const { value: page, error } = useWorkerQuery(run.reader, "consoleRows", request.query, revision);
  const caveats = (
    <>
      {page && page.cutCount > 0 && (
        <span className="tag" title={CUT_HINT}>
          {formatCount(page.cutCount)} cut
        </span>
      )}
      <EarlyEnd run={run} />
      <IncompleteLogs run={run} />
    </>
  );
  const empty = (page || error) && <NoLines run={run} filter={request.query.filter} error={error} />;
  return (
    <TextLog
      key={run.id}
      title="Console"
      noun="line"
      request={request}
      page={page}
      caveats={caveats}
      empty={empty}
    />
  );
}
