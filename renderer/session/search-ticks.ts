import { formatCount } from "../format.ts";
import type { Outcome } from "../stores/jobs.ts";
import { seek } from "../stores/playback.ts";
import { activeRun } from "../stores/selection.ts";
import { toast } from "../stores/workspace.ts";
import { tickIn } from "./field.ts";
import { replaceable, runJob } from "./jobs.ts";

const searching = replaceable();

const beyond = (tick: number, backward: boolean): string =>
  `${backward ? "before" : "after"} tick ${formatCount(tick)}`;

export async function goToChange(path: string, backward: boolean): Promise<void> {
  const run = activeRun();
  const tick = tickIn(run);
  const job = { label: `Looking for a change of ${path}`, runs: [run], signal: searching() };
  const outcome = await runJob(job, "findChange", { replay: run.source.ref, path, tick, backward });
  if (outcome.state === "failed") toast(outcome.message, "error");
  if (outcome.state !== "done") return;
  if (outcome.value === undefined) toast(`\`${path}\` does not change ${beyond(tick, backward)}.`);
  else seek(outcome.value);
}

export async function runUntil(
  expression: string,
  backward: boolean,
  signal: AbortSignal,
): Promise<Outcome<unknown>> {
  const run = activeRun();
  const tick = tickIn(run);
  const outcome = await runJob({ label: "Running", runs: [run], signal }, "findTick", {
    replay: run.source.ref,
    expression,
    tick,
    backward,
  });
  if (outcome.state !== "done") return outcome;
  if (outcome.value === undefined)
    return { state: "failed", message: `The condition holds at no tick ${beyond(tick, backward)}.` };
  seek(outcome.value);
  return outcome;
}
