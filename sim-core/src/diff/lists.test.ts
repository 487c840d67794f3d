import fc from "fast-check";
import jsonPatch from "fast-json-patch";
import { describe, expect, it } from "vitest";
import { Random } from "../primitives/index.ts";
import { compilePath, stringifyJson, toJson } from "../state/index.ts";
import { GRAPH_FUZZ } from "../state/testing/graphs.ts";
import { diffStates, exportDiff } from "./index.ts";

const stateOf = (data) => ({ data, random: 0n });
const diff = (a, b, options = {}) => diffStates(stateOf(a), stateOf(b), options);
const summary = (a, b, options = {}) => diff(a, b, options).map(({ kind, path }) => `${kind} ${path}`);
const range = (length) => Array.from({ length }, (_, index) => index);
const without = (list, index) => list.toSpliced(index, 1);
const jobOf = (number) => ({
  kind: ["dig", "haul", "build"][number % 3],
  cost: number * 7,
  at: { x: (number * 37) % 101 },
});

function linked(jobs, ...links) {
  jobs.forEach((job, index) => {
    if (links.includes("prev")) job.prev = jobs[index - 1] ?? null;
    job.next = jobs[index + 1] ?? null;
  });
  return jobs;
}

/** Each makes a state that holds the jobs of these numbers. */
const SHAPES = {
  "an array": (numbers) => ({ jobs: numbers.map(jobOf) }),
  "a Set": (numbers) => ({ jobs: new Set(numbers.map(jobOf)) }),
  numbers: (numbers) => ({ jobs: numbers }),
  "few distinct words": (numbers) => ({
    jobs: numbers.map((number) => "abc"[(number * number + (number >> 2)) % 3]),
  }),
  "jobs that point back at the world": (numbers) => {
    const world = { jobs: [] as unknown[] };
    world.jobs = numbers.map((number) => ({ world, ...jobOf(number) }));
    return { world };
  },
  "jobs that differ only in the unit that they share": (numbers) => {
    const units = range(400).map(jobOf);
    return { jobs: numbers.map((number) => ({ unit: units[number], left: 5 })), later: { on: { units } } };
  },
  "an array whose jobs point at each other": (numbers) => ({ jobs: linked(numbers.map(jobOf), "prev") }),
  "a linked list": (numbers) => ({ head: linked(numbers.map(jobOf))[0] }),
  "a doubly linked list": (numbers) => ({ queue: { head: linked(numbers.map(jobOf), "prev")[0] } }),
};

function expectReadable(a, b, changes) {
  for (const { kind, path, pathInB = path, ...change } of changes.filter(({ kind }) => kind !== "order")) {
    if (kind !== "added") expect(compilePath(path)(a) === change.a, path).toBe(true);
    if (kind !== "removed") expect(compilePath(pathInB)(b) === change.b, pathInB).toBe(true);
  }
}

function patchOf(a, b) {
  const [ofA, ofB] = [a, b].map((data) => ({
    label: "",
    tick: 0,
    status: "recorded" as const,
    state: stateOf(data),
  }));
  const report = { tick: 0, firstDivergentTick: 0, a: ofA, b: ofB, changes: [], notices: [] };
  return JSON.parse(exportDiff(report, "patch"));
}

describe.each(Object.entries(SHAPES))("a diff of %s", (_, create) => {
  it.each([
    [2, 0],
    [5, 2],
    [300, 0],
    [300, 150],
    [300, 299],
  ])("has one change where of %i jobs the one at %i is missing", (length, index) => {
    const [all, fewer] = [create(range(length)), create(without(range(length), index))];
    expect(diff(all, fewer)).toHaveLength(1);
    expect(diff(fewer, all)).toHaveLength(1);
  });

  it("has about as many changes as there were edits, and a patch that applies", () => {
    const edits = fc.array(fc.tuple(fc.boolean(), fc.nat()), { maxLength: 6 });
    const property = fc.property(fc.integer({ min: 10, max: 60 }), edits, (length, list) => {
      const numbers = range(length);
      list.forEach(([adds, at], count) =>
        adds ? numbers.splice(at % numbers.length, 0, 100 + count) : numbers.splice(at % numbers.length, 1),
      );
      const [a, b] = [create(range(length)), create(numbers)];
      const changes = diff(a, b);
      // A removal and an addition at one place read as a change of the job's three fields.
      expect(changes.length).toBeLessThanOrEqual(2 * list.length);
      expectReadable(a, b, changes);
      const patched = jsonPatch.applyPatch(toJson(a), patchOf(a, b)).newDocument;
      expect(patched).toEqual(JSON.parse(stringifyJson(toJson(b))));
    });
    fc.assert(property, { ...GRAPH_FUZZ, numRuns: Math.ceil(GRAPH_FUZZ.numRuns / 10) });
  });
});

describe("lists without ids", () => {
  it("give a changed element's path in both states", () => {
    const b = without(range(6), 1).map(jobOf);
    b[3].at.x = -1;
    expect(diff(range(6).map(jobOf), b)).toMatchObject([
      { kind: "removed", path: "[1]" },
      { kind: "changed", path: "[4].at.x", pathInB: "[3].at.x" },
    ]);
    expect(diff(range(6).map(jobOf), b, { byPosition: true }).length).toBeGreaterThan(10);
  });

  it("keep to objects that all changed, also where the last took a removed one's place", () => {
    const particles = (numbers, time) =>
      numbers.map((n) => ({ x: ((n * 37) % 101) + time, y: ((n * 59) % 83) - time }));
    const rest = (b) =>
      diff(particles(range(50), 0), particles(b, 0.5)).filter(
        ({ difference }) => Math.abs(Number(difference)) !== 0.5,
      );
    expect(rest(without(range(50), 7))).toMatchObject([{ kind: "removed", path: "[7]" }]);
    expect(rest([...range(50).slice(1), 77])).toMatchObject([
      { path: "[0]" },
      { kind: "added", path: "[49]" },
    ]);
    expect(rest(range(49).with(7, 49))).toMatchObject([{ kind: "order" }, { kind: "removed", path: "[7]" }]);
  });

  it.each([1, 19])("keep to objects that all fell for %i ticks, by the field that hardly changed", (time) => {
    const drops = (numbers, time) => numbers.map((n) => ({ x: n * 20 + Math.sin(time), y: n + 3.4 * time }));
    const removed = diff(drops(range(8), 0), drops(range(8).slice(2), time)).filter(
      ({ kind }) => kind !== "changed",
    );
    expect(removed).toMatchObject([
      { kind: "removed", path: "[0]" },
      { kind: "removed", path: "[1]" },
    ]);
  });

  it("find a removal where each object fell to just the height of another", () => {
    const drops = (numbers, time) => numbers.map((n) => ({ x: n * 20 + 2 * time, y: n + 3 * time }));
    const changes = diff(drops(range(8), 0), drops(range(8).slice(1), 1));
    expect(changes.filter(({ kind }) => kind !== "changed")).toMatchObject([
      { kind: "removed", path: "[0]" },
    ]);
  });

  it("are not misled by a field that comes first and holds another element", () => {
    const create = (numbers) =>
      ((jobs) => ({ current: jobs[0], deep: { jobs } }))(linked(numbers.map(jobOf)));
    expect(diff(create(range(40)), create(range(40).slice(1)))).toMatchObject([
      { path: "current", note: "the removed object at deep.jobs[0] in A, the object at deep.jobs[0] in B" },
      { kind: "removed", path: "deep.jobs[0]" },
    ]);
  });

  it("count the steps along a linked list, in paths and in paths to ignore", () => {
    const [a, b] = [range(40), without(range(40), 20)].map(SHAPES["a linked list"]);
    (compilePath("head.next{29}")(b) as { cost: number }).cost = -1;
    expect(diff(a, b)).toMatchObject([
      { kind: "removed", path: "head.next{20}" },
      { path: "head.next{30}.cost", pathInB: "head.next{29}.cost" },
    ]);
    expect(summary(a, b, { ignore: ["head.next{30}.cost"] })).toEqual(["removed head.next{20}"]);
  });

  it("align the entries of a Map whose keys are objects", () => {
    const [a, b] = [range(9), without(range(9), 2)].map((list) => new Map(list.map((n) => [jobOf(n), n])));
    expect(summary(a, b)).toEqual(["removed $.keys()[2]", "removed $.values()[2]"]);
  });

  it("find a few edits far apart in a long list of repeated values", () => {
    const a = range(60_000).map((index) => Math.imul(index * index + 7, 0x9e3779b1) >>> 30);
    const b = a.toSpliced(50_000, 0, 9).toSpliced(30_000, 700).toSpliced(5, 1);
    expect(diff(a, b)).toHaveLength(702);
    expect(patchOf(a, b)).toHaveLength(702);
  });

  it("tell a long list that rolled on from a map in which cells changed", () => {
    const a = range(5000).map((index) => Math.imul(index * index + 7, 0x9e3779b1) >>> 30);
    expect(summary(a, [...a.slice(1), 9])).toEqual(["removed [0]", "added [4999]"]);
    const painted = a.map((cell, index) => (index % 50 === 0 ? (cell + 1) % 4 : cell));
    expect(summary(a, painted)).toEqual(range(100).map((index) => `changed [${index * 50}]`));
  });

  it("find a swap and a change in a long list that kept its length", () => {
    const b = range(1000).with(10, 900).with(900, 10).map(jobOf);
    b[500].cost = -1;
    expect(summary(range(1000).map(jobOf), b)).toEqual(["order $", "changed [500].cost"]);
  });

  it("stay with their positions where the elements have nothing in common", () => {
    const random = new Random(1);
    const points = (count) =>
      range(count).map(() => ({ x: random.nextFloat(), y: random.nextFloat(), speed: random.nextFloat() }));
    const shifts = range(60).filter((trial) => {
      const count = [8, 20, 50][trial % 3];
      return diff(points(count), points(count + (trial % 2))).some(({ pathInB }) => pathInB);
    });
    expect(shifts.length).toBeLessThan(4);
  });

  it.each([
    ["all lose a hit point", (random) => ({ hp: random.nextInt(10) }), ({ hp }) => ({ hp: hp - 1 })],
    [
      "all take a step on a small grid",
      (random) => ({ x: random.nextInt(10), y: random.nextInt(10) }),
      ({ x, y }, random) => ({ x: x + random.nextInt(3) - 1, y: y + random.nextInt(3) - 1 }),
    ],
    [
      "are tiles of which a few change",
      (random) => ({ tile: random.nextInt(3) }),
      ({ tile }, random) => ({ tile: random.nextInt(15) > 0 ? tile : (tile + 1) % 3 }),
    ],
  ])("stay with their positions where the elements hold little and %s", (_, create, change) => {
    const random = new Random(1);
    const shifts = range(20).filter(() => {
      const a = range(40).map(() => create(random));
      const b = a.map((element) => change(element, random));
      return diff(a, b).some(({ kind, pathInB }) => kind !== "changed" || pathInB);
    });
    expect(shifts).toEqual([]);
  });

  it("stay with their positions where evenly spaced elements all move by the same step", () => {
    const line = (start) => range(30).map((index) => ({ x: start + 10 * index, team: "red" }));
    expect(summary(line(0), line(7))).toEqual(range(30).map((index) => `changed [${index}].x`));
    expect(summary(line(0), line(10))).toEqual(["removed [0]", "added [29]"]);
  });

  it("name the keys that moved", () => {
    const [change] = diff({ a: 1, b: 2, c: 3, d: 4 }, { b: 2, c: 3, d: 4, a: 1 });
    expect(change).toMatchObject({ kind: "order", note: '"a" moved from position 0 to 3' });
  });
});
