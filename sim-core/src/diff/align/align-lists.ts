// Finds which element of one list is which of another, where they have no ids. The surest evidence comes first:
//
// 1. Equal elements at both ends.
// 2. Elements whose contents come once in each list, wherever they are.
// 3. Between those, the cheapest edit script, in which an element that changed a little costs little. A long stretch
//    is first cut at runs of elements that come once in each list.
// 4. Among what is left, elements that moved and changed as well, as after a sort or a swap with the last.
//
// Each stage takes time in proportion to the lists' lengths. If the result explains the lists no better than their
// positions do, the positions stand. A wrong match makes a diff longer but never wrong, since each pair is compared.
import { isObject } from "../../state/kinds.ts";
import { beatsChance, farExceedsChance, movesInStep } from "./chance.ts";
import { Contents, type References } from "./contents.ts";
import { matchInOrder } from "./edit-script.ts";
import { longestAscending } from "./in-order.ts";

type List = readonly unknown[];
type Rows = readonly [readonly number[], readonly number[]];

export interface Alignment {
  /** For each element of A, its index in B, or -1. */
  targets: Int32Array;
  /** For each element of A, whether its contents speak for its match, and not only its place. */
  isSure: Uint8Array;
  /** This many elements at the start, and at the end, passed `isSame`. */
  headCount: number;
  tailCount: number;
}

export interface AlignOptions extends References {
  /** A quick test that may miss elements that are the same. */
  isSame?(a: unknown, b: unknown): boolean;
}

/** Two changed fields of objects are not read as a swap. */
const MAX_COST_IN_PLACE = 2;
/** Leaving an element over costs this much of the distance between unrelated ones, so a match in place just wins. */
const GAP_SHARE = 0.55;
/** Above any distance, so that a script leaves over no more than the lengths demand. */
const PROHIBITIVE_GAP_COST = 1000;
const MAX_SHIFTED_COST_SHARE = 0.6;
const LEAST_TELLING_COUNT = 16;
const SAMPLE_COUNT = 32;
const RUN_LENGTH = 24;
const LONG_STRETCH = 256;
const MAX_SPARSE_SHARE = 1 / 8;
/** How far an edit script may stray from the diagonal: the cells are shared out over the list. */
const REACH = { least: 8, most: 256, spareCells: 200_000, cells: 2_000_000 };
const MAX_COMPARED_PER_ROW = 256;
const MAX_COMPARED_MOVES = 1_000_000;

function range(start: number, end: number): number[] {
  const indexes: number[] = [];
  for (let index = start; index < end; index++) indexes.push(index);
  return indexes;
}

export function alignLists(a: List, b: List, options: AlignOptions): Alignment {
  const isSame = options.isSame ?? ((left, right) => !isObject(left) && Object.is(left, right));
  const shorter = Math.min(a.length, b.length);
  let [headCount, tailCount] = [0, 0];
  while (headCount < shorter && isSame(a[headCount], b[headCount])) headCount++;
  while (headCount + tailCount < shorter && isSame(a[a.length - 1 - tailCount], b[b.length - 1 - tailCount]))
    tailCount++;
  const targets = new Int32Array(a.length).fill(-1);
  const isSure = new Uint8Array(a.length).fill(1);
  for (let index = 0; index < headCount; index++) targets[index] = index;
  for (let back = 1; back <= tailCount; back++) targets[a.length - back] = b.length - back;

  if (headCount + tailCount < shorter) {
    let indexes = [a, b].map((list) => range(headCount, list.length - tailCount));
    // Where a long list of objects has changed in few places, only those need to be read.
    if (a.length === b.length && indexes[0].length > LONG_STRETCH && isObject(a[headCount])) {
      const changed = indexes[0].filter((index) => !isSame(a[index], b[index]));
      if (changed.length < indexes[0].length * MAX_SPARSE_SHARE) {
        for (const index of indexes[0]) targets[index] = index;
        indexes = [changed, changed];
      }
    }
    const [ofA, ofB] = indexes;
    const aligner = new Aligner(
      ofA.map((index) => a[index]),
      ofB.map((index) => b[index]),
      options,
    );
    aligner.align();
    ofA.forEach((index, row) => {
      const partner = aligner.partners[row];
      targets[index] = partner < 0 ? -1 : ofB[partner - ofA.length];
      isSure[index] = Number(partner >= 0 && aligner.isSure(row));
    });
  }
  return { targets, isSure, headCount, tailCount };
}

/** Works on the rows of `Contents`, in which B's elements follow A's. */
class Aligner {
  /** For each row, the one that it is matched with, or -1. */
  readonly partners: Int32Array;
  private readonly contents: Contents;
  private readonly startOfB: number;
  private readonly hasObjects: boolean;
  private readonly gapCost: number;

  constructor(a: List, b: List, references: References) {
    this.contents = new Contents(a, b, references);
    this.partners = new Int32Array(a.length + b.length).fill(-1);
    this.startOfB = a.length;
    this.hasObjects = a.some(isObject);
    this.gapCost = GAP_SHARE * Math.max(this.distanceOfStrangers(), 0.6);
  }

  isSure(row: number): boolean {
    const [{ ownFingerprints }, partner] = [this.contents, this.partners[row]];
    if (ownFingerprints[row] === ownFingerprints[partner]) return true;
    return this.partners.length > 2 && this.contents.distance(row, partner) < this.gapCost;
  }

  align(): void {
    const { contents, partners } = this;
    if (partners.length === 2) return this.match(0, 1);
    this.matchEnds(this.unmatched());
    this.matchUnique(contents.fingerprints);
    if (this.hasObjects) this.matchUnique(contents.ownFingerprints);
    this.dropCoincidences();
    // A number or a word that is elsewhere did not move there.
    if (!this.hasObjects) this.keepOnly(this.inOrder());
    this.forEachStretch((rows) => this.alignStretch(rows));
    if (this.hasObjects) this.matchMoved();
    this.forEachStretch((rows) => this.matchByPosition(rows));
    if (this.beatsPositions()) return;
    partners.fill(-1);
    // The cheapest script may have been a coincidence that hid a plain removal.
    if (partners.length !== 2 * this.startOfB && partners.length <= 2 * LONG_STRETCH) {
      this.matchByScript(this.unmatched(), PROHIBITIVE_GAP_COST);
      if (this.beatsPositions() && farExceedsChance(contents, partners, this.startOfB, true)) return;
      partners.fill(-1);
    }
    this.matchByPosition(this.unmatched());
  }

  private match(rowOfA: number, rowOfB: number): void {
    this.partners[rowOfA] = rowOfB;
    this.partners[rowOfB] = rowOfA;
  }

  private unmatch(row: number): void {
    if (this.partners[row] >= 0) this.partners[this.partners[row]] = -1;
    this.partners[row] = -1;
  }

  private unmatchedIn(start: number, end: number): number[] {
    const rows: number[] = [];
    for (let row = start; row < end; row++) if (this.partners[row] < 0) rows.push(row);
    return rows;
  }

  private unmatched(): Rows {
    return [this.unmatchedIn(0, this.startOfB), this.unmatchedIn(this.startOfB, this.partners.length)];
  }

  private inOrder(): number[] {
    return longestAscending(this.partners.subarray(0, this.startOfB));
  }

  private keepOnly(rows: readonly number[]): void {
    for (let row = 0, cursor = 0; row < this.startOfB; row++) {
      if (rows[cursor] === row) cursor++;
      else this.unmatch(row);
    }
  }

  /** Visits the unmatched rows between each two matches that are in order, where both lists have some. */
  private forEachStretch(visit: (rows: Rows) => void): void {
    let [fromA, fromB] = [0, this.startOfB];
    for (const toA of this.inOrder().concat(this.startOfB)) {
      const toB = toA < this.startOfB ? this.partners[toA] : this.partners.length;
      if (toA > fromA && toB > fromB) visit([this.unmatchedIn(fromA, toA), this.unmatchedIn(fromB, toB)]);
      fromA = toA + 1;
      fromB = toB + 1;
    }
  }

  /** The usual distance from an element of A to another one of B. Of two neighbours there, at most one is itself. */
  private distanceOfStrangers(): number {
    const { contents, startOfB } = this;
    const countOfB = this.partners.length - startOfB;
    const step = Math.ceil(startOfB / SAMPLE_COUNT);
    let sum = 0;
    for (let row = 0; row < startOfB; row += step) {
      const other = startOfB + Math.max(0, Math.min(row, countOfB - 2));
      const second =
        countOfB > 1 ? contents.distance(row, other + 1) : contents.distance((row + 1) % startOfB, other);
      sum += Math.max(contents.distance(row, other), second);
    }
    return sum / Math.ceil(startOfB / step);
  }

  /** Gives the rows between the ends. */
  private matchEnds([ofA, ofB]: Rows): Rows {
    const { fingerprints } = this.contents;
    let [start, endOfA, endOfB] = [0, ofA.length, ofB.length];
    while (start < endOfA && start < endOfB && fingerprints[ofA[start]] === fingerprints[ofB[start]])
      this.match(ofA[start], ofB[start++]);
    while (
      start < endOfA &&
      start < endOfB &&
      fingerprints[ofA[endOfA - 1]] === fingerprints[ofB[endOfB - 1]]
    )
      this.match(ofA[--endOfA], ofB[--endOfB]);
    return [ofA.slice(start, endOfA), ofB.slice(start, endOfB)];
  }

  private matchByPosition([ofA, ofB]: Rows): void {
    for (let at = 0; at < ofA.length && at < ofB.length; at++) this.match(ofA[at], ofB[at]);
  }

  private matchUnique(fingerprints: Float64Array): void {
    const rows = this.unmatched();
    const keys = rows.map((side) => side.map((row) => fingerprints[row]));
    uniqueTargets(keys[0], keys[1]).forEach(
      (target, at) => target >= 0 && this.match(rows[0][at], rows[1][target]),
    );
  }

  /** Where most elements changed, one may equal another by chance. Its neighbours must then be alike too. */
  private dropCoincidences(): void {
    const { contents, partners, startOfB } = this;
    const [ofA, ofB] = this.unmatched();
    if (2 * Math.min(ofA.length, ofB.length) <= Math.min(startOfB, partners.length - startOfB)) return;
    const areAlike = (rowOfA: number, rowOfB: number): boolean =>
      rowOfA >= 0 &&
      rowOfA < startOfB &&
      rowOfB >= startOfB &&
      rowOfB < partners.length &&
      (partners[rowOfA] === rowOfB || contents.distance(rowOfA, rowOfB) < this.gapCost);
    for (let row = 0; row < startOfB; row++) {
      const partner = partners[row];
      if (partner < 0 || contents.isNamed[row]) continue;
      if (!areAlike(row - 1, partner - 1) || !areAlike(row + 1, partner + 1)) this.unmatch(row);
    }
  }

  private alignStretch(rows: Rows): void {
    const [ofA, ofB] = rows;
    let [fromA, fromB] = [0, 0];
    if (Math.min(ofA.length, ofB.length) > LONG_STRETCH) {
      const [runsOfA, runsOfB] = rows.map((side) => sampleRuns(side, this.contents.fingerprints));
      const targets = uniqueTargets(runsOfA.hashes, runsOfB.hashes);
      for (const run of longestAscending(targets)) {
        const [toA, toB] = [runsOfA.starts[run], runsOfB.starts[targets[run]]];
        this.matchByScript([ofA.slice(fromA, toA), ofB.slice(fromB, toB)]);
        [fromA, fromB] = [toA, toB];
      }
    }
    this.matchByScript([ofA.slice(fromA), ofB.slice(fromB)]);
  }

  private matchByScript(all: Rows, gapCost = this.gapCost): void {
    const rows = this.matchEnds(all);
    const [{ length: countOfA }, { length: countOfB }] = rows;
    if (countOfA === 0 || countOfB === 0) return;
    const share = (cells: number): number =>
      Math.max(REACH.least, Math.min(REACH.most, Math.floor(cells / this.startOfB)));
    const reach = Math.min(Math.abs(countOfA - countOfB) + share(REACH.spareCells), share(REACH.cells));
    matchInOrder(this.contents, rows, { gapCost, reach }, (a, b) => this.match(a, b));
  }

  /** Among the rows with no match or a poor one, matches those that are plainly each other's nearest. */
  private matchMoved(): void {
    const { contents, partners, startOfB, gapCost } = this;
    const [ofA, ofB] = this.unmatched().map((rows) => [...rows]);
    for (let row = 0; row < startOfB; row++) {
      if (partners[row] < 0 || this.isSure(row)) continue;
      ofA.push(row);
      ofB.push(partners[row]);
    }
    if (ofA.length * ofB.length > Math.min(MAX_COMPARED_MOVES, MAX_COMPARED_PER_ROW * partners.length))
      return;
    const nearestOfB = ofB.map(() => ({ row: -1, distance: Infinity }));
    const nearestOfA = ofA.map((row) => {
      let [at, least, second] = [-1, Infinity, Infinity];
      ofB.forEach((other, index) => {
        const distance = contents.distance(row, other);
        if (distance < nearestOfB[index].distance) nearestOfB[index] = { row, distance };
        if (distance < least) [at, least, second] = [index, distance, least];
        else second = Math.min(second, distance);
      });
      return least < gapCost && least < 0.8 * second ? at : -1;
    });
    nearestOfA.forEach((at, index) => {
      if (at < 0 || nearestOfB[at].row !== ofA[index]) return;
      this.unmatch(ofA[index]);
      this.unmatch(ofB[at]);
      this.match(ofA[index], ofB[at]);
    });
  }

  /** Some alignment of unrelated elements is always a little cheaper, so the elements that it shifts must show more. */
  private beatsPositions(): boolean {
    const { contents, partners, startOfB, gapCost } = this;
    const countOfB = partners.length - startOfB;
    let [cost, costByPosition, matchCount] = [0, Math.abs(startOfB - countOfB) * gapCost, 0];
    const shifted = { count: 0, closerCount: 0, cost: 0, costByPosition: 0 };
    for (let row = 0; row < startOfB; row++) {
      const partner = partners[row];
      if (row < countOfB) costByPosition += contents.distance(row, startOfB + row);
      if (partner < 0) continue;
      const distance = contents.distance(row, partner);
      cost += distance;
      matchCount++;
      if (partner === startOfB + row) continue;
      if (contents.isNamed[row] && this.isSure(row)) return true;
      const inPlace = row < countOfB ? contents.distance(row, startOfB + row) : gapCost / GAP_SHARE;
      shifted.count++;
      shifted.closerCount += Number(distance < inPlace);
      shifted.cost += distance;
      shifted.costByPosition += inPlace;
    }
    const moveCount = matchCount - this.inOrder().length;
    cost += (partners.length - 2 * matchCount + moveCount / 2) * gapCost;
    const isMuchCloser = shifted.cost <= MAX_SHIFTED_COST_SHARE * shifted.costByPosition;
    const isAlwaysCloser =
      moveCount === 0 && shifted.count >= LEAST_TELLING_COUNT && shifted.closerCount >= 0.95 * shifted.count;
    const hasEvidence = isMuchCloser || isAlwaysCloser ? beatsChance : farExceedsChance;
    if (cost >= costByPosition || !hasEvidence(contents, partners, startOfB)) return false;
    if (startOfB !== countOfB) return true;
    // Equal elements one place on are more likely a queue of numbered entries.
    if (startOfB > 2 && shifted.cost > 0 && movesInStep(contents, startOfB)) return false;
    return this.hasObjects ? costByPosition > MAX_COST_IN_PLACE : 2 * cost < costByPosition;
  }
}

/** For each key of A that comes once in each list, its index in B. The others have -1. */
function uniqueTargets(keysOfA: readonly number[], keysOfB: readonly number[]): Int32Array {
  const targets = new Int32Array(keysOfA.length).fill(-1);
  const indexes = new Map<number, number>();
  if (keysOfB.length > 0) keysOfA.forEach((key, index) => indexes.set(key, indexes.has(key) ? -1 : index));
  keysOfB.forEach((key, target) => {
    const index = indexes.get(key) ?? -1;
    if (index >= 0) targets[index] = targets[index] === -1 ? target : -2;
  });
  return targets;
}

/** Hashes of one in eight runs of rows. Their contents choose them, so both lists choose the same. */
function sampleRuns(
  rows: readonly number[],
  fingerprints: Float64Array,
): { hashes: number[]; starts: number[] } {
  const [hashes, starts]: number[][] = [[], []];
  for (let start = 0; start + RUN_LENGTH <= rows.length; start++) {
    let [high, low] = [0, 0];
    for (let at = start; at < start + RUN_LENGTH; at++) {
      const word = fingerprints[rows[at]] | 0;
      high = Math.imul(high ^ word, 0x9e3779b1) + at - start;
      low = Math.imul(low + word, 0x85ebca6b) ^ (low >>> 15);
    }
    if (high >>> 29 !== 0) continue;
    hashes.push((high >>> 9) * 2 ** 32 + (low >>> 0));
    starts.push(start);
  }
  return { hashes, starts };
}
