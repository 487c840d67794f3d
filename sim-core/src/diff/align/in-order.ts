/**
 * The indexes of a longest ascending run of `targets`, which need not be adjacent. Negative targets are passed over.
 * Of the elements of a list that went to these places, those are the ones that did not move.
 */
export function longestAscending(targets: ArrayLike<number>): number[] {
  /** For each length, the index at which the run with the least last target ends. */
  const ends: number[] = [];
  const previous = new Int32Array(targets.length);
  for (let index = 0; index < targets.length; index++) {
    const target = targets[index];
    if (target < 0) continue;
    let high = ends.length;
    let low = high > 0 && targets[ends[high - 1]] < target ? high : 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (targets[ends[middle]] < target) low = middle + 1;
      else high = middle;
    }
    previous[index] = low > 0 ? ends[low - 1] : -1;
    ends[low] = index;
  }
  for (let at = ends.length - 1; at > 0; at--) ends[at - 1] = previous[ends[at]];
  return ends;
}

/** The fewest elements that must have moved, by their indexes. */
export function movedIndexes(targets: ArrayLike<number>): number[] {
  const kept = longestAscending(targets);
  const moved: number[] = [];
  for (let index = 0, cursor = 0; index < targets.length; index++) {
    if (kept[cursor] === index) cursor++;
    else if (targets[index] >= 0) moved.push(index);
  }
  return moved;
}
