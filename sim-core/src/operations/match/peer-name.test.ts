import { expect, test } from "vitest";
import { shortNames } from "../../internal.ts";

test.each([
  ["Ann%20Lee", "Ann Lee"],
  ["%F0%9F%90%9D%21", "🐝!"],
  ["100%2520", "100%20"],
  ["50%", "50%"],
  ["50%FF", "50%FF"],
  ["a%2Fb", "a%2Fb"],
  ["%1B%5B2J", "%1B%5B2J"],
  ["x%E2%80%AE", "x%E2%80%AE"],
])("the collected file %s.replay is shown as %s", (stem, name) => {
  expect(shortNames([`match/${stem}.replay`])).toEqual([name]);
});
