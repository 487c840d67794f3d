import { type Compare, Merger } from "./v8-merge.ts";

/*
 * TimSort, making the comparisons that V8 makes and in its order. A comparator that draws random numbers, or
 * is not consistent, then gives the order that it gave in a run recorded on V8.
 */

const LONGEST_UNMERGED = 63;

function shortestRunLength(length: number): number {
  let remainder = 0;
  for (; length > LONGEST_UNMERGED; length >>= 1) remainder |= length & 1;
  return length + remainder;
}

/** Where the ordered run from `start` ends. One that descends is turned round. */
function endOfRun<Item>(items: Item[], start: number, compare: Compare<Item>): number {
  if (start + 1 === items.length) return items.length;
  const descends = compare(items[start + 1], items[start]) < 0;
  let end = start + 2;
  while (end < items.length && compare(items[end], items[end - 1]) < 0 === descends) end++;
  for (let low = start, high = end - 1; descends && low < high; low++, high--)
    [items[low], items[high]] = [items[high], items[low]];
  return end;
}

function insertIntoRun<Item>(items: Item[], start: number, position: number, compare: Compare<Item>): void {
  const item = items[position];
  let low = start;
  for (let high = position; low < high;) {
    const middle = (low + high) >> 1;
    if (compare(item, items[middle]) < 0) high = middle;
    else low = middle + 1;
  }
  for (let at = position; at > low; at--) items[at] = items[at - 1];
  items[low] = item;
}

/** Which run to merge with its successor, if any. `bounds` has each run's start, and then the last one's end. */
function runToMerge(bounds: readonly number[], isFinal: boolean): number | undefined {
  const lengthOf = (run: number): number => (run < 0 ? Infinity : bounds[run + 1] - bounds[run]);
  const isBalanced = (run: number): boolean =>
    run < 2 || lengthOf(run - 2) > lengthOf(run - 1) + lengthOf(run);
  const run = bounds.length - 3;
  if (run < 0) return undefined;
  if (isFinal || !isBalanced(run + 1) || !isBalanced(run))
    return lengthOf(run - 1) < lengthOf(run + 1) ? run - 1 : run;
  return lengthOf(run) <= lengthOf(run + 1) ? run : undefined;
}

export function sortAsV8<Item>(items: Item[], compare: Compare<Item>): void {
  const merger = new Merger(items, compare);
  const shortest = shortestRunLength(items.length);
  const bounds = [0];
  const mergeRuns = (isFinal: boolean): void => {
    for (let run; (run = runToMerge(bounds, isFinal)) !== undefined; bounds.splice(run + 1, 1))
      merger.merge(bounds[run], bounds[run + 1], bounds[run + 2]);
  };
  for (let start = 0; start < items.length; start = bounds[bounds.length - 1]) {
    let end = endOfRun(items, start, compare);
    for (; end < Math.min(start + shortest, items.length); end++) insertIntoRun(items, start, end, compare);
    bounds.push(end);
    mergeRuns(false);
  }
  mergeRuns(true);
}
