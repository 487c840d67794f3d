import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";

const scratch = new Scratch();

beforeAll(() => {
  scratch.write(
    "camp.ts",
    `let steps = 0;
    class Unit { #hp = 100; hit() { return (this.#hp -= 2); } }
    export default { name: "camp", init: () => ({ unit: new Unit() }), step({ unit }) { unit.hit(); steps++; } };`,
  );
  scratch.retick("record", "camp.ts", "--ticks", "10", "-o", "camp.replay");
});

test("state lists what is not hashed, and prints it by its path", () => {
  expect(scratch.retick("state", "camp.replay").stdout).toContain("Not hashed:\n  unit.#hp  80");
  expect(
    scratch.retick("state", "camp.replay", "--path", "$vars.steps", "--tick", "4", "--json").json,
  ).toMatchObject({
    state: 4,
    hashed: false,
  });
});

test("history marks it, also in the sandbox", () => {
  const { stdout, stderr } = scratch.retickAsStranger(
    "history",
    "camp.replay",
    "unit.#hp",
    "unit.hit()",
    "--from",
    "9",
    "--format",
    "csv",
  );
  expect(stderr).toContain("sandbox");
  expect(stdout.trimEnd().split("\r\n")).toEqual([
    "tick,unit.#hp,unit.hit(),status,not hashed",
    "9,82,80,verified,unit.#hp",
    "10,80,78,verified,unit.#hp",
  ]);
});
