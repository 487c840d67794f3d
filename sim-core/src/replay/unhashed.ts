// What a run's hashes do not cover. It is read from the keyframes, so no code runs.
import { decodeInert } from "../simulation/snapshot.ts";
import { isPartial } from "../state/codec/format.ts";
import { describeGap, findGaps, type Gap } from "../state/gaps.ts";
import type { Replay } from "./reading/replay.ts";

const MAX_SEARCHED_KEYFRAMES = 16;
const MAX_GAPS_IN_A_SENTENCE = 5;

const WASM_ADVICE =
  "WebAssembly memory is not hashed, so a difference in it is not detected. Give the simulation an `inspect` function that returns the values that matter.";

/** The fields of an unregistered class are hashed. */
export const isUnhashed = ({ kind }: Gap): boolean => kind !== "class";

/** What the user should do about these gaps, if anything. */
export const adviceOn = (unhashed: readonly Gap[]): string[] =>
  unhashed.some(({ kind }) => kind === "webassembly") ? [WASM_ADVICE] : [];

/** The parts of the shown state that the hash leaves out, in up to 16 keyframes from the first to the last. */
export async function findUnhashed(replay: Replay, found = new Map<string, Gap>()): Promise<Gap[]> {
  const ticks = replay.formatVersion === 1 ? [] : replay.keyframeTicks;
  const count = Math.min(ticks.length, MAX_SEARCHED_KEYFRAMES);
  for (let index = 0; index < count; index++) {
    const keyframe = await replay.recordedState(
      ticks[Math.round((index * (ticks.length - 1)) / (count - 1 || 1))],
    );
    if (keyframe && isPartial(keyframe.shown)) findGaps(decodeInert(keyframe.shown), found);
  }
  return [...found.values()].filter(isUnhashed);
}

/** For runs whose hashes agree. It is empty where those cover all that is shown. */
export async function caveatsOnUnhashed(replays: readonly Replay[]): Promise<string[]> {
  const found = new Map<string, Gap>();
  let unhashed: Gap[] = [];
  for (const replay of replays) unhashed = await findUnhashed(replay, found);
  if (unhashed.length === 0) return [];
  // Two builds may have the same gap under other class names.
  const described = [...new Set(unhashed.map(describeGap))];
  const listed = described.slice(0, MAX_GAPS_IN_A_SENTENCE);
  if (described.length > listed.length) listed.push(`and ${described.length - listed.length} more`);
  return [
    `The runs may still differ in values that are not hashed: ${listed.join("; ")}.`,
    ...adviceOn(unhashed),
  ];
}
