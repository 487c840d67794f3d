import { expect, test } from "vitest";
import { plotPositions } from "../../worker/player/dots.ts";
import { noticesOfDrawing } from "./drawing-notices.ts";

test.each([
  [{ ball: { x: Infinity, y: -Infinity } }, []],
  [{ ball: { x: 1, y: NaN }, bat: { x: 1, y: 2 } }, ["ball is at NaN, and cannot be drawn."]],
  [
    { crates: [0, NaN, NaN].map((z) => ({ x: 0, y: 0, z })) },
    ["crates[1] and 1 more object are at NaN, and cannot be drawn."],
  ],
])("the scene names the objects that are at NaN (%#)", (state, notices) => {
  expect(noticesOfDrawing(plotPositions(state), undefined)).toEqual(notices);
});
