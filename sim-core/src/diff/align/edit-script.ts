import type { Contents } from "./contents.ts";

const Step = { match: 0, remove: 1, add: 2 } as const;

/**
 * Matches rows in order at the least cost, where a match costs the rows' distance and a row left over costs
 * `gapCost`. It is the table of an edit distance, filled only `reach` cells to each side of its diagonal.
 */
export function matchInOrder(
  contents: Contents,
  [rowsOfA, rowsOfB]: readonly [readonly number[], readonly number[]],
  { gapCost, reach }: { gapCost: number; reach: number },
  match: (rowOfA: number, rowOfB: number) => void,
): void {
  const [height, length] = [rowsOfA.length, rowsOfB.length];
  // Each line's cells must touch those of the line before.
  const width = Math.min(length + 1, 2 * Math.max(reach, Math.ceil(length / height)) + 1);
  const startOf = (line: number): number =>
    Math.max(0, Math.min(length + 1 - width, Math.round((line * length) / height) - (width >> 1)));
  const steps = new Uint8Array((height + 1) * width).fill(Step.add, 0, width);
  let above = Float64Array.from({ length: width }, (_, column) => column * gapCost);
  let costs = new Float64Array(width);

  for (let line = 1; line <= height; line++) {
    const start = startOf(line);
    const shift = start - startOf(line - 1);
    for (let cell = 0; cell < width; cell++) {
      const over = cell + shift;
      let cost = over < width ? above[over] + gapCost : Infinity;
      let step: number = Step.remove;
      if (cell > 0 && costs[cell - 1] + gapCost < cost) {
        cost = costs[cell - 1] + gapCost;
        step = Step.add;
      }
      if (over > 0 && over <= width && above[over - 1] < cost) {
        const matched = above[over - 1] + contents.distance(rowsOfA[line - 1], rowsOfB[start + cell - 1]);
        if (matched < cost) {
          cost = matched;
          step = Step.match;
        }
      }
      costs[cell] = cost;
      steps[line * width + cell] = step;
    }
    [above, costs] = [costs, above];
  }

  for (let [line, column] = [height, length]; line > 0 && column > 0;) {
    const step = steps[line * width + column - startOf(line)];
    if (step === Step.match) match(rowsOfA[line - 1], rowsOfB[column - 1]);
    if (step !== Step.add) line--;
    if (step !== Step.remove) column--;
  }
}
