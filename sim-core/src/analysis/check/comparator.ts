export type Comparator = (a: unknown, b: unknown) => unknown;
export type ComparatorFault = "boolean" | "no-tie" | "inconsistent";

/** Above this length, the quadratic sort is left out. */
const MAX_INSERTION_LENGTH = 64;

type GoesAfter = (earlier: unknown, later: unknown) => boolean;

function mergeSorted(items: unknown[], goesAfter: GoesAfter): unknown[] {
  if (items.length < 2) return items;
  const half = items.length >> 1;
  const left = mergeSorted(items.slice(0, half), goesAfter);
  const right = mergeSorted(items.slice(half), goesAfter);
  let leftIndex = 0;
  let rightIndex = 0;
  return items.map(() => {
    const takesRight =
      leftIndex === left.length ||
      (rightIndex < right.length && goesAfter(left[leftIndex], right[rightIndex]));
    return takesRight ? right[rightIndex++] : left[leftIndex++];
  });
}

function insertionSorted(items: unknown[], goesAfter: GoesAfter): unknown[] {
  const sorted: unknown[] = [];
  for (const item of items) {
    let index = sorted.length;
    while (index > 0 && goesAfter(sorted[index - 1], item)) index--;
    sorted.splice(index, 0, item);
  }
  return sorted;
}

/** Neighbours can all tie, as by NaN or a tolerance, while items further apart are the wrong way round. */
function isInOrder(items: unknown[], goesAfter: GoesAfter): boolean {
  for (let gap = 2; gap < items.length; gap *= 2) {
    if (items.some((item, index) => index >= gap && goesAfter(items[index - gap], item))) return false;
  }
  return true;
}

/**
 * Every stable sort gives the same order with a consistent comparator, and engines differ in their sort and
 * in which way round they pass a pair. So two sorts that disagree on these very items prove the fault,
 * and so does a result that is out of order.
 */
export function comparatorFault(list: ArrayLike<unknown>, compare: Comparator): ComparatorFault | undefined {
  // `sort` puts undefined last without asking.
  const items = Array.from(list).filter((item) => item !== undefined);
  if (items.length < 2) return undefined;
  if (typeof compare(items[0], items[1]) === "boolean") return "boolean";
  const forward: GoesAfter = (earlier, later) => Number(compare(earlier, later)) > 0;
  const backward: GoesAfter = (earlier, later) => Number(compare(later, earlier)) < 0;
  const order = mergeSorted(items, forward);
  const others = [mergeSorted(items, backward)];
  if (items.length <= MAX_INSERTION_LENGTH) others.push(insertionSorted(items, forward));
  const isSame = (other: unknown[]): boolean => other.every((item, index) => Object.is(item, order[index]));
  if (others.every(isSame) && isInOrder(order, forward)) return undefined;
  return Number(compare(items[0], items[0])) ? "no-tie" : "inconsistent";
}
