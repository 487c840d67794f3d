import { Terminal, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { valueOf } from "../../model/jobs.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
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
  return <Empty icon={Terminal} title={filter ? "No line matches" : "The simulation printed nothing"} />;
}

/** Says so where the pass that fills the console stopped before the run's end. */
function EarlyEnd({ run }: { run: ShownRun }): ReactNode {
  const status = usePart(session.scans, (scans) => scans[run.id]?.verification);
  if (!status || status.state === "running") return null;
  const { mismatchTick, error } = valueOf(status) ?? {};
  const endTick = mismatchTick ?? error?.tick ?? Infinity;
  if (status.state === "done" && endTick >= run.info.lastTick) return null;
  return (
    <span className="tag tag-warning" title="The re-simulation stopped early. The Cause tab says why.">
      {endTick < Infinity ? `ends at tick ${formatCount(endTick)}` : "incomplete"}
    </span>
  );
}

export function ConsolePanel(): ReactNode {
  const run = useActiveRun();
  const request = useLogRequest("console");
  const printedCount = usePart(session.scans, (scans) => scans[run.id]?.printedCount);
  const revision = `${printedCount} ${request.searchRound}`;
  const { value: page, error } = useWorkerQuery(run.reader, "consoleRows", request.query, revision);
  const caveats = (
    <>
      {page && page.cutCount > 0 && (
        <span className="tag" title={CUT_HINT}>
          {formatCount(page.cutCount)} cut
        </span>
      )}
      <EarlyEnd run={run} />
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
