// Among elements that hold little, such as the cells of a board, each finds its like somewhere. So an alignment is
// weighed in bits: a match earns as many as it is unlikely between strangers, and a break in the order costs as many
// as it takes to choose its position.
import type { Contents } from "./contents.ts";

const SAMPLED_ROWS = 48;
/** Equal floats are taken to be as rare as one in this many. */
const FLOAT_LEVELS = 4096;
/** Besides its position, a break has a kind. */
const BITS_PER_BREAK = 1;
const NEARLY_ALL = 0.9;
const MARGIN = { factor: 1.5, bits: 6 };
const FORCED_MARGIN = 1.25;
const ROUNDING_SHARE = 1e-6;

/** How often two unrelated values of one column are at most `gap` apart. */
type Chance = (gap: number) => number;

/** Only values of one list are paired, since the other list has the same elements again. */
function chanceOf(samples: readonly number[][], isQuantity: boolean): Chance {
  let [equalCount, pairCount] = [0, 0];
  for (const values of samples) {
    const counts = new Map<number, number>();
    values.forEach((value, index) => {
      const earlier = counts.get(value) ?? 0;
      counts.set(value, earlier + 1);
      equalCount += earlier;
      pairCount += index;
    });
  }
  const ofEqual = equalCount / Math.max(1, pairCount);
  if (!isQuantity) return (gap) => (gap > 0 ? 1 : Math.max(ofEqual, 1 / (pairCount + 2)));
  const all = samples.flat();
  const range = Math.max(...all) - Math.min(...all);
  const unit = all.every(Number.isInteger) ? 1 : range / FLOAT_LEVELS;
  return (gap) => Math.min(1, Math.max(ofEqual, (2 * gap + unit) / (range + unit) || 1));
}

function sampleChances(contents: Contents, bounds: readonly number[]): Map<number, Chance> {
  const samples = new Map<number, number[][]>();
  for (const side of [0, 1]) {
    const [start, end] = bounds.slice(side);
    for (let row = start; row < end; row += Math.ceil((end - start) / SAMPLED_ROWS)) {
      contents.forEachValue(row, (column, value) => {
        if (!samples.has(column)) samples.set(column, [[], []]);
        samples.get(column)![side].push(value);
      });
    }
  }
  return new Map(
    Array.from(samples, ([column, values]) => [column, chanceOf(values, contents.isQuantity(column))]),
  );
}

function countBreaks(partners: Int32Array, startOfB: number): number {
  let [count, next] = [0, startOfB];
  for (let row = 0; row < startOfB; row++) {
    if (partners[row] < 0) continue;
    if (partners[row] !== next || (row > 0 && partners[row - 1] < 0)) count++;
    next = partners[row] + 1;
  }
  return count;
}

const hasRemovedAndAdded = (partners: Int32Array, startOfB: number): boolean =>
  partners.subarray(0, startOfB).includes(-1) && partners.includes(-1, startOfB);

const bitsOfBreaks = (count: number, length: number): number => count * (Math.log2(length) + BITS_PER_BREAK);

/** How alike the rows that left their places are to their partners, and to the rows in those places. */
function likeness(
  contents: Contents,
  partners: Int32Array,
  startOfB: number,
): { aligned: number; inPlace: number } {
  const chances = sampleChances(contents, [0, startOfB, partners.length]);
  const bits = { aligned: 0, inPlace: 0 };
  const add = (row: number, other: number, sum: keyof typeof bits): void =>
    contents.forEachGap(row, other, (column, gap) => {
      // A column that the sample missed is a rare one.
      bits[sum] -= Math.log2(chances.get(column)?.(gap) ?? 1 / SAMPLED_ROWS);
    });
  for (let row = 0; row < startOfB; row++) {
    if (partners[row] === startOfB + row) continue;
    if (partners[row] >= 0) add(row, partners[row], "aligned");
    if (startOfB + row < partners.length) add(row, startOfB + row, "inPlace");
  }
  return bits;
}

/** Whether the rows' partners are more like them than those in their places, by more than chance would give. */
export function beatsChance(contents: Contents, partners: Int32Array, startOfB: number): boolean {
  const countOfB = partners.length - startOfB;
  const { fingerprints } = contents;
  let [equalCount, shiftedEqualCount] = [0, 0];
  for (let row = 0; row < startOfB; row++) {
    if (partners[row] < 0 || fingerprints[row] !== fingerprints[partners[row]]) continue;
    equalCount++;
    if (partners[row] !== startOfB + row) shiftedEqualCount++;
  }
  // Chance does not find nearly all elements elsewhere, as a shuffle does, nor most of those that have no equals.
  const shorter = Math.min(startOfB, countOfB);
  if (shiftedEqualCount >= NEARLY_ALL * shorter) return true;
  if (2 * equalCount > shorter && new Set(fingerprints.subarray(0, startOfB)).size >= NEARLY_ALL * startOfB)
    return true;
  // Lists of different lengths must break somewhere, but need not have lost most elements and gained others.
  const hasBoth = hasRemovedAndAdded(partners, startOfB);
  const chosenCount =
    countBreaks(partners, startOfB) -
    (hasBoth && 2 * equalCount <= shorter ? 0 : Math.abs(startOfB - countOfB));
  if (chosenCount <= 0) return true;
  const { aligned, inPlace } = likeness(contents, partners, startOfB);
  return aligned - inPlace > bitsOfBreaks(chosenCount, startOfB);
}

/** The same by so much that it counts even where most values changed, as when all fall and only `x` tells them apart. */
export function farExceedsChance(
  contents: Contents,
  partners: Int32Array,
  startOfB: number,
  isSecondTry = false,
): boolean {
  const { aligned, inPlace } = likeness(contents, partners, startOfB);
  // Where the lengths differ and all of the shorter list is matched, the question is only where the others were.
  const isForced = 2 * startOfB !== partners.length && !hasRemovedAndAdded(partners, startOfB);
  const least = isForced && !isSecondTry ? FORCED_MARGIN * inPlace : MARGIN.factor * inPlace + MARGIN.bits;
  return aligned > least + bitsOfBreaks(countBreaks(partners, startOfB), startOfB);
}

/** Whether each row's numbers moved by the same amounts in place. Evenly spaced elements then look shifted too. */
export function movesInStep(contents: Contents, startOfB: number): boolean {
  const steps = new Map<number, number>();
  for (let row = 0; row < startOfB; row++) {
    let [isInStep, hasMoved] = [true, false];
    contents.forEachGap(row, startOfB + row, (column, gap) => {
      if (!steps.has(column)) steps.set(column, contents.isQuantity(column) ? gap : 0);
      isInStep &&= Math.abs(gap - steps.get(column)!) <= gap * ROUNDING_SHARE;
      hasMoved ||= gap > 0;
    });
    if (!isInStep || !hasMoved) return false;
  }
  return true;
}
