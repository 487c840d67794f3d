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
    return "`save` changes the game: the replay matches the recording only if `save` is called at every tick, as rollback does.";
  if (strategy === "fresh-instance" && failed.point?.strategy !== "in-place") return undefined;
  if (strategy === "fresh-instance" && snapshot) {
    return (
      "The simulation keeps something outside its state, such as a module variable: a restored state matched the " +
      "recording only in a fresh module instance. Retick now reloads the code for each restore."
    );
  }
  const fault = failed.isLoadWrong
    ? `\`load\` does not return the state that was saved at tick ${failed.point?.snapshot?.tick}.`
    : "A restored state did not match the recording, but a run from the first tick does, so something is missing from the snapshot.";
  return `${fault} Live rollback would diverge in the same way. Run \`retick check\` to see what is missing.`;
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
