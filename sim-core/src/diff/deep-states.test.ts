import jsonPatch from "fast-json-patch";
import { describe, expect, it } from "vitest";
import { Codec, compilePath, formatPath, parsePath, stringifyJson, toJson } from "../state/index.ts";
import { DIFF_FORMATS, diffStates, exportDiff } from "./index.ts";

const LENGTH = 20_000;

function listOf(nodeAt, keyAt = (_) => "next", length = 6000) {
  let head = null;
  for (let index = length - 1; index >= 0; index--)
    head = Object.assign(nodeAt(index), { [keyAt(index)]: head });
  return { head };
}

function reportOf(dataOfA, dataOfB) {
  const [a, b] = [dataOfA, dataOfB].map((data) => ({
    label: "run",
    tick: 1,
    status: "recorded",
    state: { data, random: 0n },
  }));
  return { tick: 1, firstDivergentTick: 1, a, b, changes: diffStates(a.state, b.state), notices: [] };
}

const leftOrRight = (index) => (index % 3 === 0 ? "left" : "right");

describe("the diff of a long linked list", () => {
  it("lists every change, with a count for the step that repeats", () => {
    const { changes, b } = reportOf(
      listOf((value) => ({ value }), undefined, LENGTH),
      listOf((value) => ({ value: value + 0.5 }), undefined, LENGTH),
    );
    expect(changes).toHaveLength(LENGTH);
    expect([0, 2, 8, LENGTH - 1].map((index) => changes[index].path)).toEqual([
      "head.value",
      "head.next.next.value",
      "head.next{8}.value",
      "head.next{19999}.value",
    ]);
    expect(compilePath(changes[12_345].path)(b.state.data)).toBe(12_345.5);
  });

  it("writes a single deep path in full", () => {
    const { changes } = reportOf(
      listOf(() => ({ value: 0 }), undefined, LENGTH),
      listOf((index) => ({ value: +(index === LENGTH - 1) }), undefined, LENGTH),
    );
    expect(changes.map(({ path }) => path)).toEqual([`head${".next".repeat(LENGTH - 1)}.value`]);
  });

  it("counts the changes that it cannot list, where the steps vary", () => {
    const { changes } = reportOf(
      listOf(() => ({ value: 0 }), leftOrRight),
      listOf(() => ({ value: 1 }), leftOrRight),
    );
    const note = `further changes whose paths are too long to list: ${6000 - (changes.length - 1)}`;
    expect(changes.at(-1)).toMatchObject({ path: "$", note });
  });

  it("gives a patch that applies", () => {
    const [a, b] = [0, 1].map((value) => listOf(() => ({ value }), undefined, 3000));
    const patch = JSON.parse(exportDiff(reportOf(a, b), "patch"));
    expect(patch.length).toBeLessThan(300);
    expect(stringifyJson(jsonPatch.applyPatch(toJson(a), patch).newDocument)).toBe(stringifyJson(toJson(b)));
  });

  class Link {}
  const inert = (data) => new Codec().decode(new Codec({ classes: { Link } }).encode(data));
  const withTargets = (distance) => {
    const nodes = [];
    const list = listOf((index) => (nodes[index] = {}));
    nodes.forEach((node, index) => (node.target = nodes[Math.max(0, index - distance)]));
    return list;
  };
  const views = (first, second) => ({
    first: new Uint8Array(first),
    second: new Uint8Array(second ?? first),
  });

  it.each([
    ["every value", () => [0, 1].map((value) => listOf(() => ({ value })))],
    [
      "every value, with steps that vary",
      () => [0, 1].map((value) => listOf(() => ({ value }), leftOrRight)),
    ],
    ["every node's class", () => [listOf(() => ({})), inert(listOf(() => new Link()))]],
    ["every node's reference", () => [withTargets(1), withTargets(2)]],
    [
      "every node's sharing of a buffer",
      () => [
        listOf(() => views(new ArrayBuffer(1))),
        listOf(() => views(new ArrayBuffer(1), new ArrayBuffer(1))),
      ],
    ],
  ])(
    "exports in bounded space when it differs in %s",
    (_, create) => {
      const report = reportOf(...create());
      expect(report.changes.length).toBeGreaterThan(1000);
      for (const format of DIFF_FORMATS) expect(exportDiff(report, format).length).toBeLessThan(64 << 20);
    },
    60_000,
  );
});

it("reads a count after any step, and refuses one that makes no sense", () => {
  expect(formatPath(parsePath("next{2}[0]{3}.x{1}"))).toBe("next.next[0][0][0].x");
  for (const path of ["a{0}", "a{", "a{2", "{2}", "a{99999999999}", "a{3000000}{3000000}"])
    expect(() => parsePath(path), path).toThrow(/is not a path/);
});
