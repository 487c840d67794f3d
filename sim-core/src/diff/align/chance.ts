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

/** Whether the rows' partners are more like them than those in their places, by more than chance would give. */
export function beatsChance(contents: Contents, partners: Int32Array, startOfB: number): boolean {
  const countOfB = partners.length - startOfB;
  let [breakCount, equalCount, shiftedEqualCount, next] = [0, 0, 0, startOfB];
  for (let row = 0; row < startOfB; row++) {
    const partner = partners[row];
    if (partner < 0) continue;
    if (partner !== next || (row > 0 && partners[row - 1] < 0)) breakCount++;
    next = partner + 1;
    if (contents.fingerprints[row] !== contents.fingerprints[partner]) continue;
    equalCount++;
    if (partner !== startOfB + row) shiftedEqualCount++;
  }
  // Chance does not find nearly all elements elsewhere, as a shuffle does, nor most of those that have no equals.
  const shorter = Math.min(startOfB, countOfB);
  if (shiftedEqualCount >= NEARLY_ALL * shorter) return true;
  if (
    2 * equalCount > shorter &&
    new Set(contents.fingerprints.subarray(0, startOfB)).size >= NEARLY_ALL * startOfB
  )
    return true;
  // Lists of different lengths must break somewhere.
  const chosenCount = breakCount - Math.abs(startOfB - countOfB);
  if (chosenCount <= 0) return true;

  const chances = sampleChances(contents, [0, startOfB, partners.length]);
  let bits = 0;
  const weigh = (row: number, other: number, sign: number): void =>
    contents.forEachGap(row, other, (column, gap) => {
      // A column that the sample missed is a rare one.
      bits -= sign * Math.log2(chances.get(column)?.(gap) ?? 1 / SAMPLED_ROWS);
    });
  for (let row = 0; row < startOfB; row++) {
    if (partners[row] === startOfB + row) continue;
    if (partners[row] >= 0) weigh(row, partners[row], 1);
    if (row < countOfB) weigh(row, startOfB + row, -1);
  }
  return bits > chosenCount * (Math.log2(startOfB) + BITS_PER_BREAK);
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
