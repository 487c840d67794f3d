import { type Change, diffStates } from "../../diff/index.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { shownStateOf, type Snapshot } from "../../simulation/index.ts";
import { compilePath, kindOf } from "../../state/index.ts";
import { counted } from "../shown.ts";
import type { Divergence, Side } from "./side.ts";
import type { Sample } from "./spread.ts";
import { subjectOf } from "./wording.ts";

export const KEY_ORDER_REMEDY =
  "The hash covers the order of keys, because a loop over the keys depends on that order. Add the keys in the same order on every " +
  "peer, or keep them in a SortedMap or SortedSet.";

/** The order of a list's items is a part of its value, unlike that of an object's, a Map's or a Set's keys. */
function areOnlyKeyOrder(changes: readonly Change[], state: Snapshot): boolean {
  if (changes.some(({ kind }) => kind !== "order")) return false;
  const { data } = shownStateOf(state);
  return changes.every(({ path }) => ["object", "map", "set"].includes(kindOf(compilePath(path)(data))));
}

async function lastStateOf(
  { replay, reproduction }: Side,
  tick: number,
  work: WorkOptions,
): Promise<Snapshot | undefined> {
  if (!reproduction || reproduction.divergenceTick !== undefined) return replay.recordedState(tick);
  const { frame } = await reproduction.engine.frameAt(tick, work);
  return frame.status === "mismatch" ? undefined : frame.snapshot;
}

/** For runs whose first difference is only in the order of keys: whether their values ever differ, as far as was seen. */
export async function describeKeyOrder(
  { sides, tick, changes, comparison: { lastTick } }: Divergence,
  samples: readonly Sample[],
  work: WorkOptions,
): Promise<{ staysEqual: boolean; sentences: string[] } | undefined> {
  if (changes.length === 0 || !areOnlyKeyOrder(changes, sides[0].state!)) return undefined;
  const later = [...samples];
  if (lastTick > (later.at(-1)?.tick ?? tick)) {
    const [a, b] = [await lastStateOf(sides[0], lastTick, work), await lastStateOf(sides[1], lastTick, work)];
    if (a && b)
      later.push({ tick: lastTick, state: a, changes: diffStates(shownStateOf(a), shownStateOf(b)) });
  }
  const place =
    subjectOf(changes[0].path) +
    (changes.length > 1 ? ` and ${counted(changes.length - 1, "more place")}` : "");
  const unequal = later.find((sample) => !areOnlyKeyOrder(sample.changes, sample.state));
  if (unequal) {
    const sentence = `At first only the order of keys differs, in ${place}. By tick ${unequal.tick} the values differ too.`;
    return { staysEqual: false, sentences: [sentence] };
  }
  const seen =
    later.length > 0
      ? `They are also equal in value at the ${counted(later.length, "later tick")} that could be compared, up to tick ${later.at(-1)!.tick}.`
      : "No later state was compared.";
  return {
    staysEqual: true,
    sentences: [
      `The runs are equal in value, and differ only in the order of keys in ${place}, from tick ${tick}.`,
      seen,
    ],
  };
}
