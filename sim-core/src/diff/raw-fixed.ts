import { numericValueOf } from "../state/kinds.ts";
import type { ShownState } from "../state/shown-state.ts";
import type { Change } from "./change.ts";

const RAW_ONE = 2 ** 32;

/** A sentence for a dump that holds a raw Q32.32 integer where the other state holds its value. */
export function describeRawFixed(a: ShownState, b: ShownState, changes: readonly Change[]): string[] {
  if (!a.isImported && !b.isImported) return [];
  const raw = changes.find((change) => {
    const [ofA, ofB] = [change.a, change.b].map(numericValueOf);
    return (
      ofA &&
      ofB &&
      Number.isFinite(ofA) &&
      ((a.isImported && ofA === ofB * RAW_ONE) || (b.isImported && ofB === ofA * RAW_ONE))
    );
  });
  return raw
    ? [
        `${raw.path} is 2^32 times as large in a dump, so it looks like a raw Q32.32 value. Import the dump again with such paths named as fixed-point.`,
      ]
    : [];
}
