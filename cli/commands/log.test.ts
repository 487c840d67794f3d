import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";

const scratch = new Scratch();

beforeAll(() => {
  scratch.write(
    "well.ts",
    `export default {
  name: "well",
  init: () => ({ depth: 0, stones: [1, 2] }),
  step(state: { depth: number; stones: number[] }, { tick, random }) {
    const dug: number = tick * 2;

    state.depth += dug + state.stones.length + random.nextInt(9);
  },
};`,
  );
  scratch.retick("record", "well.ts", "--ticks", "6", "-o", "well.replay");
});

test("log gives the same hits on V8 and in the sandbox, and undoes what the expression writes", () => {
  const expression = "[dug, state.stones.pop(), random.nextInt(1), BigInt(tick)]";
  const args = [
    "log",
    "well.replay",
    "well.ts:7",
    expression,
    "--if",
    "dug !== 6",
    "--from",
    "2",
    "--to",
    "4",
    "--json",
  ];
  const [own, sandboxed] = [scratch.retick(...args), scratch.retickAsStranger(...args)];
  expect(sandboxed.stderr).toContain("sandbox");
  expect([own.status, sandboxed.status, sandboxed.json]).toEqual([0, 0, own.json]);
  expect(own.json.hits.map(({ tick, value }) => [tick, ...value.slice(0, 3)])).toEqual([
    [2, 4, 2, 0],
    [4, 8, 2, 0],
  ]);
});

test("the text has a row for each hit, and notices for errors and for the limit", () => {
  const { stdout, stderr, status } = scratch.retick(
    "log",
    "well.replay",
    "well.ts:7",
    "state.stones[tick].toFixed(1)",
    "--limit",
    "2",
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^tick {2}state.*\n {3}1 {2}"2.0"\n {3}2 {2}threw TypeError.*\n$/);
  expect(stderr).toMatch(/limit of 2 hits.*threw at 1 hit, first in tick 2/s);
});

test.each([
  ["well.ts", "Write FILE:LINE"],
  ["well.ts:6", "The nearest lines with code are well.ts:5 and well.ts:7."],
])("%s is refused", (line, message) => {
  expect(scratch.retick("log", "well.replay", line, "dug")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
