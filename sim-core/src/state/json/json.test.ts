import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { equalBytes } from "../../bits/equal-bytes.ts";
import { Fixed, isRetickError } from "../../index.ts";
import { Codec, formatValue, fromJson, stringifyJson, toJson } from "../index.ts";
import { chainOf, classes, GRAPH_FUZZ, GraphMaker, seeds } from "../testing/graphs.ts";

const codec = new Codec();
const inertGraph = (seed: number): unknown =>
  codec.decode(new Codec({ classes }).encode(new GraphMaker(seed).root()));

function survivesText(value: unknown): boolean {
  return equalBytes(codec.encode(fromJson(JSON.parse(stringifyJson(toJson(value))))), codec.encode(value));
}

describe("tagged JSON", () => {
  it("is JSON data itself, printed as JSON.stringify prints it", () => {
    const property = fc.property(fc.json(), fc.nat(3), (text, indent) => {
      const json: unknown = JSON.parse(text);
      expect(stringifyJson(toJson(json), indent)).toBe(JSON.stringify(json, null, indent));
      expect(fromJson(json)).toEqual(json);
    });
    fc.assert(property);
  });

  it("loses nothing of any graph", () => {
    fc.assert(
      fc.property(seeds, (seed) => survivesText(inertGraph(seed))),
      GRAPH_FUZZ,
    );
  });

  it("grows with the length of a doubly linked list, not with its square", () => {
    const nodes = Array.from({ length: 5000 }, () => ({}));
    nodes.forEach((node, index) =>
      Object.assign(node, { next: nodes[index + 1], previous: nodes[index - 1] }),
    );
    expect(stringifyJson(toJson(nodes[0]), 2).length).toBeLessThan(5000 * 150);
    expect(survivesText(nodes[0]) && survivesText(chainOf(50_000, 1))).toBe(true);
  });

  it.each<[unknown, unknown]>([
    [undefined, { $retick: "undefined" }],
    [-0, { $retick: "number", value: "-0" }],
    [5n, { $retick: "bigint", value: "5" }],
    [Fixed.parse("3000000.25"), { $retick: "Fixed", value: "3000000.25" }],
    [new Map([[1, new Set([2])]]), { $retick: "Map", entries: [[1, { $retick: "Set", values: [2] }]] }],
    [Float32Array.of(1, NaN), { $retick: "Float32Array", values: [1, "NaN"] }],
    [Object.assign([], { 1: 5 }), { $retick: "sparse", length: 2, elements: { 1: 5 } }],
    [{ $retick: 1 }, { $retick: "object", fields: { $retick: 1 } }],
    [
      { $ref: "a", $type: "b" },
      { $ref: "a", $type: "b" },
    ],
  ])("writes %o as documented", (value, json) => {
    expect(toJson(value)).toEqual(json);
  });

  it("writes a shared object at its home and points to it from elsewhere", () => {
    const unit = { id: 1 };
    const json = { selected: { $retick: "ref", to: "/a~1b/0" }, "a/b": [{ id: 1 }] };
    expect(toJson({ selected: unit, "a/b": [unit] })).toEqual(json);
  });

  it("refuses or reads JSON in which any value was replaced", () => {
    const replacements = fc.constantFrom<unknown>(
      null,
      -1,
      0.5,
      1e10,
      "",
      "/z",
      "ref",
      "anchor",
      "Map",
      "core",
      "Fixed",
      [],
      [[]],
      {},
    );
    const property = fc.property(seeds, fc.nat(60), replacements, (seed, position, replacement) => {
      const text = JSON.stringify(toJson(inertGraph(seed)), (_, value: unknown) =>
        position-- === 0 ? replacement : value,
      );
      try {
        codec.encode(fromJson(JSON.parse(text)));
      } catch (error) {
        expect(isRetickError(error, "bad-input"), String(error)).toBe(true);
      }
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("keeps a terminal's control characters out of the text", () => {
    expect(formatValue({ "\u009b": "\u007f\u202e" })).toBe('{\n  "\\u009b": "\\u007f\\u202e"\n}');
  });
});
