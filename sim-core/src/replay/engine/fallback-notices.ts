// What the user is told when a cheaper way back has failed. Each says no more about the cause than was seen.
import { messageOf } from "../../errors.ts";
import type { RestorePoint } from "./restore-points.ts";

const MAX_OMISSIONS_NAMED = 3;

interface FailedAttempt {
  point: RestorePoint | undefined;
  isLoadWrong?: boolean;
}

/** Undefined where the two attempts show nothing about the game. */
export function describeFallback(
  failed: FailedAttempt,
  { strategy, snapshot }: RestorePoint,
): string | undefined {
  if (strategy === "saving-each-tick")
    return "The run matches the recording only if `save` is called at each tick, as under rollback, so `save` changes the game.";
  if (strategy === "fresh-instance" && failed.point?.strategy !== "in-place") return undefined;
  if (strategy === "fresh-instance" && snapshot) {
    return (
      "A restored state matched the recording only in a fresh module instance, so the simulation keeps something " +
      "outside its state. Each restore now loads the code anew."
    );
  }
  const fault = failed.isLoadWrong
    ? `\`load\` does not give back the state that was saved at tick ${failed.point?.snapshot?.tick}.`
    : "A restored state did not match the recording, but a run from the first tick does, so a snapshot misses something.";
  return `${fault} Live rollback would go wrong in the same way; \`retick check\` shows what is missing.`;
}

/** `cause` is what kept the rewritten code from starting. */
export function describeCheckpointFault(omissions: readonly string[], cause: unknown): string {
  const fault =
    cause !== undefined
      ? `The code could not be rewritten for checkpoints: ${messageOf(cause)}`
      : "A run with checkpoints did not match the recording, but a plain run from the first tick does.";
  const named = omissions.slice(0, MAX_OMISSIONS_NAMED).join(", ");
  return `${fault}${named ? ` A checkpoint cannot hold ${named}.` : ""} Going back now re-simulates from the start.`;
}
