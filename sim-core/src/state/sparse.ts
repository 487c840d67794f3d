/** Past this many holes in a row, listing an array's keys is cheaper than probing on. */
const LONGEST_PROBE = 256;

/** Finds where runs of holes end, in time that follows an array's elements and not its length. */
export class HoleSkipper {
  private readonly array: readonly unknown[];
  private indexes: number[] | undefined;
  private cursor = 0;

  constructor(array: readonly unknown[]) {
    this.array = array;
  }

  /** The first index from `start` on that holds an element, or the length. `start` must not go back. */
  next(start: number): number {
    const { array } = this;
    if (this.indexes === undefined) {
      const end = Math.min(array.length, start + LONGEST_PROBE);
      for (let index = start; index < end; index++) if (index in array) return index;
      if (end === array.length) return end;
      this.indexes = Object.keys(array).filter(isArrayIndex).map(Number);
    }
    while (this.cursor < this.indexes.length && this.indexes[this.cursor] < start) this.cursor++;
    return this.indexes[this.cursor] ?? array.length;
  }
}

export function isArrayIndex(key: string): boolean {
  return String(Number(key) >>> 0) === key && key !== "4294967295";
}

/** The indexes of an array that hold an element. */
export function* presentIndexes(array: readonly unknown[]): Generator<number> {
  const skipper = new HoleSkipper(array);
  for (let index = skipper.next(0); index < array.length; index = skipper.next(index + 1)) yield index;
}

/** Adds holes up to `length`. Setting the length would let an engine reserve memory for each of them. */
export function growSparsely(array: unknown[], length: number): void {
  if (length <= array.length) return;
  array[length - 1] = undefined;
  delete array[length - 1];
}
