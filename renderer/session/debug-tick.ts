import { formatCount } from "../format.ts";
import { host } from "../host/index.ts";
import { activeRun } from "../stores/selection.ts";
import { toast } from "../stores/workspace.ts";
import { tickIn } from "./field.ts";
import { replaceable, runJob } from "./jobs.ts";

const debugging = replaceable();

/** Takes a tick's step again in a worker of its own, where stepping through it can spoil nothing. */
export async function debugTick(run = activeRun(), wantedTick = tickIn(run)): Promise<void> {
  const tick = Math.max(wantedTick, run.info.firstTick + 1);
  if (!(await host.openDevTools())) toast("This pauses only while the browser's developer tools are open.");
  const job = {
    label: `Debugging tick ${formatCount(tick)}`,
    runs: [run],
    signal: debugging(),
    mayPause: true,
  };
  const outcome = await runJob(job, "debugTick", { replay: run.source.ref, tick });
  if (outcome.state === "failed") toast(outcome.message, "error");
}
