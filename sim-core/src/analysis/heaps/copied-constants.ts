// A replay that starts in mid-game, or applies a write from outside, restores a state that the recorded run never
// restored. No history then gives the recorded run's heap. But where that held a constant, this one holds an equal copy.
import { isObject } from "../../state/kinds.ts";
import { outlineOf } from "./align.ts";
import type { Difference } from "./compare-heaps.ts";
import { type HeldInstance, reachedFrom } from "./instance.ts";
import { fieldSlots, slotsOf } from "./slots.ts";

/** For each place of the state that holds the only copy of a constant, the transplant of that constant. */
export function findCopiedConstants({ machine, paths, loaded }: HeldInstance): Difference[] {
  const constants = new Set(
    [...loaded.keys(), ...reachedFrom([machine.config], paths.places)].filter(isObject),
  );
  const objects = [...reachedFrom([machine.state], paths.places)]
    .filter(isObject)
    .filter((object) => !constants.has(object));
  const outlines = new Set(objects.map(outlineOf));
  const byHash = (list: Iterable<object>): Map<number, object | undefined> => {
    const found = new Map<number, object | undefined>();
    for (const object of list) {
      const hash = machine.codec.hash(object);
      found.set(hash, found.has(hash) ? undefined : object);
    }
    return found;
  };
  const candidates = [...constants].filter((constant) => outlines.has(outlineOf(constant)));
  const wanted = new Set(candidates.map(outlineOf));
  const copies = byHash(objects.filter((object) => wanted.has(outlineOf(object))));
  const originals = new Map<unknown, object | undefined>(
    [...byHash(candidates)].map(([hash, constant]) => [copies.get(hash), constant]),
  );
  originals.delete(undefined);

  const differences: Difference[] = [];
  for (const holder of objects) {
    const elements = Array.isArray(holder) ? [fieldSlots(holder, Object.keys(holder))] : [];
    for (const { kind, values, write } of [...elements, ...slotsOf(holder, paths.places)])
      for (const [key, value] of values) {
        const constant = originals.get(value);
        if (constant && kind !== "places")
          differences.push({
            donor: { holder, kind, key, value: constant },
            receiver: { holder, kind, key, value },
            group: String(typeof key === "string" && key),
            transplant: () => write(key, constant),
          });
      }
  }
  return differences;
}
