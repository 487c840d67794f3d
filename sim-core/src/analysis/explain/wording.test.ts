import { expect, test } from "vitest";
import { listedOf } from "./wording.ts";

test.each([
  [[], 0, undefined, ""],
  [["a", "b"], 2, "path", "a and b"],
  [["a", "b"], 3, "path", "a, b and 1 more path"],
  [["a"], 3, "field", "a and 2 more fields"],
  [["a", "b"], 5, undefined, "a, b and 3 more"],
])("%j of %d items are listed with a count of the rest", (named, totalCount, noun, text) =>
  expect(listedOf(named, totalCount, noun)).toBe(text),
);
