import { expect, test } from "vitest";
import { placeLabels } from "./labels.ts";

const dot = (label: string, x: number, y: number, isSelected = false) => ({
  label,
  box: { x, y, width: 0, height: 0 },
  isSelected,
});

test("a label goes to the side where it covers no dot and stays on the screen", () => {
  const dots = [dot("a", 100, 50), dot("b", 125, 50), dot("c", 290, 50)];
  const placed = placeLabels({ width: 300, height: 100 }, dots, () => 40);
  expect(placed.map(({ label, place }) => [label, place.x])).toEqual([
    ["a", 50],
    ["b", 135],
    ["c", 240],
  ]);
});

test("a label with no free place is left out, unless it is the selection's", () => {
  const labelsOf = (isSelected: boolean) =>
    placeLabels({ width: 100, height: 20 }, [dot("a", 5, 10, isSelected), dot("b", 30, 10)], () => 40).map(
      ({ label }) => label,
    );
  expect(labelsOf(false)).toEqual(["b"]);
  expect(labelsOf(true)).toEqual(["a"]);
});
