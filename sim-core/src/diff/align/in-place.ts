// Lists in which an index is a place, such as a vector or a tile map. They are common and can be large, so they are
// told from queues without the cost of an alignment.
import { isObject } from "../../state/kinds.ts";

type List = readonly unknown[];

/** So few changed cells are not read as a shift. */
const MAX_CELLS_IN_PLACE = 4;
/** A shorter list is aligned at little cost. */
const LONG_LIST = 256;
const SAMPLE_COUNT = 32;
const MAX_SHIFT = 2048;
const CELLS_PER_SAMPLE = 4;

export function hasHoles(list: List): boolean {
  for (let index = 0; index < list.length; index++)
    if (list[index] === undefined && !(index in list)) return true;
  return false;
}

/** Whether two lists are equally long, hold only primitives, and show no sign of a shift. */
export function differInPlace(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  const changed: number[] = [];
  for (let index = 0; index < a.length; index++) {
    if (isObject(a[index]) || isObject(b[index])) return false;
    if (!Object.is(a[index], b[index])) changed.push(index);
  }
  return changed.length <= MAX_CELLS_IN_PLACE || (a.length > LONG_LIST && !isShifted(a, b, changed));
}

/** Whether one shift explains a quarter of a sample of the changed cells. */
function isShifted(a: List, b: List, changed: readonly number[]): boolean {
  const step = Math.ceil(changed.length / SAMPLE_COUNT);
  const sample = changed.filter((_, at) => at % step === 0);
  const explains = (index: number, shift: number): boolean => {
    for (let at = index; at < index + CELLS_PER_SAMPLE; at++)
      if (a[at] !== b[at + shift] || b[at] !== a[at - shift]) return false;
    return true;
  };
  const reach = Math.min(MAX_SHIFT, a.length >> 1);
  for (let shift = -reach; shift <= reach; shift++) {
    let count = 0;
    for (const index of sample) if (explains(index, shift)) count++;
    if (count > 1 && 4 * count >= sample.length) return true;
  }
  return false;
}
