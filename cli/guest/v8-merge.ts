export type Compare<Item> = (a: Item, b: Item) => number;

const GALLOP_WINS = 7;

/** The count of positions below `length` that `isBefore` holds for, searched outward from `hint`. */
function gallop(length: number, hint: number, isBefore: (position: number) => boolean): number {
  const goesUp = isBefore(hint);
  const reach = goesUp ? length - hint : hint + 1;
  let [near, far] = [0, 1];
  while (far < reach && isBefore(goesUp ? hint + far : hint - far) === goesUp)
    [near, far] = [far, 2 * far + 1];
  far = Math.min(far, reach);
  let [low, high] = goesUp ? [hint + near + 1, hint + far] : [hint - far + 1, hint - near];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return high;
}

/** What is left of one of the two runs of a merge. */
interface Rest<Item> {
  items: Item[];
  start: number;
  length: number;
  isFirst: boolean;
}

/** The merge of TimSort; see v8-sort.ts. It fills from the front if the first run is the shorter, else from the back. */
export class Merger<Item> {
  private readonly items: Item[];
  private readonly compare: Compare<Item>;
  private winsToGallop = GALLOP_WINS;
  private goesForward = true;
  private target = 0;

  constructor(items: Item[], compare: Compare<Item>) {
    this.items = items;
    this.compare = compare;
  }

  merge(start: number, middle: number, end: number): void {
    const { items } = this;
    const first = { items: items.slice(start, middle), start: 0, length: middle - start, isFirst: true };
    const second = { items: items.slice(middle, end), start: 0, length: end - middle, isFirst: false };
    first.start = this.countBefore(items[middle], first, 0);
    first.length -= first.start;
    if (first.length === 0) return;
    second.length = this.countBefore(items[middle - 1], second, second.length - 1);
    if (second.length === 0) return;
    this.goesForward = first.length <= second.length;
    this.target = this.goesForward ? start + first.start : middle + second.length - 1;
    // The trimming has shown that the longer run gives the first item to place, and the shorter one the last.
    const [shorter, longer] = this.goesForward ? [first, second] : [second, first];
    const isDone = (): boolean => longer.length === 0 || shorter.length <= 1;
    this.take(longer, 1);
    while (!isDone()) {
      this.takeSingly(first, second, isDone);
      if (!isDone()) this.takeInGallops(first, second, isDone);
    }
    this.take(longer, longer.length);
    this.take(shorter, shorter.length);
  }

  private takeSingly(first: Rest<Item>, second: Rest<Item>, isDone: () => boolean): void {
    let leader: Rest<Item> | undefined;
    for (let wins = 0; wins < this.winsToGallop && !isDone(); wins++) {
      const isSwapped = this.compare(this.nextOf(second), this.nextOf(first)) < 0;
      const winner = isSwapped === this.goesForward ? second : first;
      if (winner !== leader) wins = 0;
      this.take((leader = winner), 1);
    }
  }

  private takeInGallops(first: Rest<Item>, second: Rest<Item>, isDone: () => boolean): void {
    this.winsToGallop++;
    for (let mostWins = GALLOP_WINS; mostWins >= GALLOP_WINS;) {
      this.winsToGallop = Math.max(1, this.winsToGallop - 1);
      mostWins = 0;
      for (const [rest, other] of [
        [first, second],
        [second, first],
      ]) {
        const before = this.countBefore(this.nextOf(other), rest, this.goesForward ? 0 : rest.length - 1);
        const wins = this.goesForward ? before : rest.length - before;
        mostWins = Math.max(mostWins, wins);
        this.take(rest, wins);
        if (isDone()) return;
        this.take(other, 1);
        if (isDone()) return;
      }
    }
    this.winsToGallop++;
  }

  /** How many of a run's items go before an item of the other run. Ties go to the first run. */
  private countBefore(key: Item, { items, start, length, isFirst }: Rest<Item>, hint: number): number {
    return gallop(length, hint, (at) =>
      isFirst ? !(this.compare(key, items[start + at]) < 0) : this.compare(items[start + at], key) < 0,
    );
  }

  private nextOf({ items, start, length }: Rest<Item>): Item {
    return items[this.goesForward ? start : start + length - 1];
  }

  private take(rest: Rest<Item>, count: number): void {
    for (let taken = 0; taken < count; taken++, rest.length--) {
      this.items[this.target] = this.nextOf(rest);
      this.target += this.goesForward ? 1 : -1;
      if (this.goesForward) rest.start++;
    }
  }
}
