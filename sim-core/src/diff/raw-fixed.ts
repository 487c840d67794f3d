import { SCALE } from "../math/fixed/representation.ts";
import { numericValueOf } from "../state/kinds.ts";
import type { ShownState } from "../state/shown-state.ts";
import type { Change } from "./change.ts";

/** A sentence for a dump that holds a raw Q32.32 integer where the other state holds its value. */
export function describeRawFixed(a: ShownState, b: ShownState, changes: readonly Change[]): string[] {
  if (!a.isImported && !b.isImported) return [];
  const raw = changes.find((change) => {
    const [ofA, ofB] = [change.a, change.b].map(numericValueOf);
    return (
      ofA &&
      ofB &&
      Number.isFinite(ofA) &&
      ((a.isImported && ofA === ofB * SCALE) || (b.isImported && ofB === ofA * SCALE))
    );
  });
  return raw
    ? [
        `${raw.path} is 2^32 times as large in the dump, so it looks like a raw Q32.32 value. Import the dump again, and list such paths as fixed-point.`,
      ]
    : [];
}
