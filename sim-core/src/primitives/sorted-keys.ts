import { compareKeys, type SortKey } from "./ordering.ts";

/** The position of a key in a sorted array. If it is absent, `~position` of where it would go. */
export function search(keys: readonly SortKey[], key: SortKey): number {
  let start = 0;
  let end = keys.length;
  while (start < end) {
    const middle = (start + end) >>> 1;
    const order = compareKeys(keys[middle], key);
    if (order === 0) return middle;
    if (order < 0) start = middle + 1;
    else end = middle;
  }
  return ~start;
}

/** The position of the first key that is not less than this one. */
export function positionAtLeast(keys: readonly SortKey[], key: SortKey): number {
  const found = search(keys, key);
  return found < 0 ? ~found : found;
}

/** The position of the last key that is not greater than this one, or -1. */
export function positionAtMost(keys: readonly SortKey[], key: SortKey): number {
  const found = search(keys, key);
  return found < 0 ? ~found - 1 : found;
}

/** Reads each position from `start` up to but not including `end`, while keys may come and go. */
export function* walk<T>(
  keys: readonly SortKey[],
  read: (position: number) => T,
  start?: SortKey,
  end?: SortKey,
): IterableIterator<T> {
  let position = start === undefined ? 0 : positionAtLeast(keys, start);
  while (position < keys.length) {
    const key = keys[position];
    if (end !== undefined && compareKeys(key, end) >= 0) return;
    yield read(position);
    position = (keys[position] === key ? position : positionAtMost(keys, key)) + 1;
  }
}
