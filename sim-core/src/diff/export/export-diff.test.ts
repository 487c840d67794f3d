import fc from "fast-check";
import jsonPatch from "fast-json-patch";
import { describe, expect, it } from "vitest";
import { toJson, type StateStatus } from "../../state/index.ts";
import { GRAPH_FUZZ, seeds } from "../../state/testing/graphs.ts";
import {
  csvCell,
  DIFF_FORMATS,
  diffFormatOfFileName,
  diffStates,
  exportDiff,
  type DiffReport,
} from "../index.ts";
import { changedGraphs } from "../testing/changed-graphs.ts";

function reportOf(
  dataOfA: unknown,
  dataOfB: unknown,
  statusOfB: StateStatus = "verified",
  label = "b.replay",
): DiffReport {
  const a = { label: "a.replay", tick: 7, status: "recorded" as const, state: { data: dataOfA, random: 0n } };
  const b = { label, tick: 7, status: statusOfB, state: { data: dataOfB, random: 0n } };
  return { tick: 7, firstDivergentTick: 7, a, b, changes: diffStates(a.state, b.state), notices: [] };
}

const report = reportOf({ units: [{ id: 1 }, { id: 2, x: 0.3 }] }, { units: [{ id: 2, x: 0.1 + 0.2 }] });

describe("exportDiff", () => {
  it("writes text", () => {
    expect(exportDiff(report, "text").split("\n")).toEqual([
      "A: a.replay, tick 7, recorded",
      "B: b.replay, tick 7, verified",
      "2 changes at tick 7, the first tick that differs.",
      "",
      "- units[id=1]: only in A, {id: 1}",
      "~ units[id=2].x: 0.3 -> 0.30000000000000004  (+5.55112e-17, 1 ULP)",
      "",
    ]);
  });

  it.each([
    ["mismatch", {}, "The runs first differ at tick 7, but the changes cannot be shown."],
    ["mismatch", { firstDivergentTick: 3 }, "does not reproduce it. The first tick that differs is 3."],
    ["verified", { tolerance: 1 }, "first differ at tick 7, but only within the tolerance"],
  ])("says why a tick that differs has no changes: %s %j", (status, more, sentence) => {
    expect(exportDiff({ ...reportOf({}, {}, status), ...more }, "text")).toContain(sentence);
  });

  it("writes JSON", () => {
    expect(JSON.parse(exportDiff(report, "json"))).toEqual({
      tick: 7,
      firstDivergentTick: 7,
      a: { label: "a.replay", tick: 7, status: "recorded" },
      b: { label: "b.replay", tick: 7, status: "verified" },
      notices: [],
      changes: [
        { path: "units[id=1]", kind: "removed", a: { id: 1 }, b: null },
        { path: "units[id=2].x", kind: "changed", a: 0.3, b: 0.1 + 0.2, difference: 2 ** -54, ulps: 1 },
      ],
    });
  });

  it("writes the cells of a buffer only a few times, however many added views show them", () => {
    const buffer = new ArrayBuffer(200_000);
    const views = Array.from({ length: 500 }, () => new Uint8Array(buffer));
    const { changes } = JSON.parse(exportDiff(reportOf({ views: [] }, { views }), "json"));
    expect(changes[0].b.values).toHaveLength(200_000);
    expect(changes[499].b).toEqual({ $retick: "elsewhere", path: "views[499]" });
  });

  it("writes CSV", () => {
    expect(exportDiff(report, "csv").split("\r\n")).toEqual([
      "tick,path,kind,a,b,difference,ulps,note,status_a,status_b,notices",
      '7,units[id=1],removed,"{""id"":1}",,,,,recorded,verified,',
      "7,units[id=2].x,changed,0.3,0.30000000000000004,5.551115123125783e-17,1,,recorded,verified,",
      "",
    ]);
  });

  it("writes a patch with one operation for one removal, and none for equal states", () => {
    expect(JSON.parse(exportDiff(report, "patch"))).toMatchObject([
      { op: "remove", path: "/units/0", retick: { a: { status: "recorded" }, b: { status: "verified" } } },
      { op: "replace", path: "/units/0/x", value: 0.1 + 0.2 },
    ]);
    expect(exportDiff(reportOf([1], [1]), "patch")).toBe("[]\n");
  });

  it("writes a patch that turns A's JSON into B's", () => {
    const property = fc.property(seeds, (seed) => {
      const [a, b] = changedGraphs(seed);
      const patch = JSON.parse(exportDiff(reportOf(a, b, "unverified"), "patch"));
      expect(jsonPatch.applyPatch(toJson(a), patch).newDocument).toEqual(toJson(b));
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("names an object that a value only refers to by its path", () => {
    const target = { id: 1 };
    const { changes } = JSON.parse(
      exportDiff(reportOf([{ id: 1 }], [target, { id: 2, pos: { x: 0 }, target }]), "json"),
    );
    expect(changes[0].b).toEqual({ id: 2, pos: { x: 0 }, target: { $retick: "elsewhere", path: "[id=1]" } });
  });

  it("shows where long strings differ", () => {
    expect(exportDiff(reportOf(`${"x".repeat(500)}left`, `${"x".repeat(500)}right`), "text")).toMatch(
      /…"x+left" -> …"x+right"/,
    );
  });

  it("says when a page leaves changes out", () => {
    const page = exportDiff(reportOf(new Uint8Array(25_000), new Uint8Array(25_000).fill(1)), "html");
    expect(page).toContain("lists the first 20000 changes. An export as CSV or JSON has all 25000.");
    expect(page.match(/<tr class/g)).toHaveLength(20_000);
  });

  describe.each(DIFF_FORMATS)("as %s", (format) => {
    it.each(["mismatch", "unverified"] as const)(
      "shows the status %s, with and without changes",
      (status) => {
        expect(exportDiff(reportOf([1], [2], status), format)).toContain(status);
        expect(exportDiff(reportOf([1], [1], status), format)).toContain(status);
      },
    );

    it("shows notices", () => {
      expect(exportDiff({ ...reportOf(1, 1), notices: ["B is shorter."] }, format)).toContain(
        "B is shorter.",
      );
    });

    it("keeps a replay's text as text", () => {
      const text = "</td><script>\u001b[2J\u009b\u202e\n=1";
      const output = exportDiff(
        { ...reportOf({ [text]: text }, { [text]: [text] }, "verified", text), notices: [text] },
        format,
      );
      expect(output).not.toMatch(/[^\P{Cc}\r\n]|\u202e|^=1/mu);
      if (format === "html") expect(output).not.toMatch(/<script|https?:|src=/);
    });
  });
});

it.each([
  ["=1+1", "'=1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  [" -2+3", "' -2+3"],
  ["\t=1", "\\u0009=1"],
  ["-1.5e-7", "-1.5e-7"],
  ['a,"b"', '"a,""b"""'],
  ["a;=1", '"a;=1"'],
])("csvCell writes %s as %s", (text, cell) => {
  expect(csvCell(text)).toBe(cell);
});

it("picks a format by a file's extension", () => {
  const names = ["a.txt", "a.JSON", "a.patch", "a.patch.json", "a.csv", "a.htm", "json"];
  expect(names.map(diffFormatOfFileName)).toEqual([
    "text",
    "json",
    "patch",
    "patch",
    "csv",
    "html",
    undefined,
  ]);
});
