import { Replay, type WorkOptions } from "../../replay/index.ts";
import type { Finding } from "./finding.ts";
import { compareRuns } from "./trial.ts";

const REMEDY =
  "Look for behaviour that JavaScript leaves to the engine, such as a comparator that never returns 0, the text of an error or a " +
  "function, or a built-in that one engine lacks.";

/**
 * Compares a run with the same run on another JS engine. `other` is what
 * `fork(replay, { tick: 0, liveMath: true })` gave there.
 */
export async function compareEngines(
  reference: Uint8Array,
  other: Uint8Array,
  work: WorkOptions = {},
): Promise<Finding | undefined> {
  const { cause, tick, paths, source, stack, excerpt, culprits, hidden, sentences, remedy } =
    await compareRuns(reference, other, work);
  if (tick === null) return undefined;
  const { seed, engine } = (await Replay.open(other)).header;
  const isMath = cause === "engine-math";
  return {
    kind: isMath ? cause : "rerun",
    ...{ tick, paths, seed, source, stack, excerpt, culprits, hidden, reference },
    message: `A run on ${engine} diverges from the first run. ${sentences.slice(0, isMath ? 2 : 1).join(" ")}`,
    remedy: isMath ? remedy! : REMEDY,
    replay: other,
  };
}
