import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { diffStates } from "../../diff/index.ts";
import { fromJson, stringifyJson, toJson } from "../index.ts";
import { GRAPH_FUZZ } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";
import { storedBytes } from "./memory-layout.ts";

const codec = new Codec();

describe("many views of one buffer", () => {
  it("have a NaN's bits replaced exactly where no other kind of view overlaps", () => {
    const view = fc.tuple(fc.constantFrom(Float32Array, Float64Array, Uint8Array), fc.nat(6), fc.nat(3));
    const property = fc.property(fc.array(view, { minLength: 2, maxLength: 5 }), (layout) => {
      const { buffer } = new Uint8Array(80).fill(0xff);
      const views = layout.map(([Kind, start, length]) => new Kind(buffer, start * 8, length));
      const overlap = (a, b) =>
        a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;
      const expected = buffer.slice(0);
      for (const floats of views.filter((view) => !(view instanceof Uint8Array))) {
        if (views.some((other) => other.constructor !== floats.constructor && overlap(other, floats)))
          continue;
        new floats.constructor(expected, floats.byteOffset, floats.length).fill(NaN);
      }
      expect(storedBytes(views)).toEqual(new Uint8Array(expected));
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("take work in proportion to their number when it holds a NaN", () => {
    const countWork = (count) => {
      const { buffer } = new Float32Array(100_000).fill(NaN, 99_999);
      const views = Array.from({ length: count }, () => new Float32Array(buffer));
      const offsetReads = vi.spyOn(Object.getPrototypeOf(Uint8Array.prototype), "byteOffset", "get");
      const nanTests = vi.spyOn(Number, "isNaN");
      storedBytes(views);
      const work = { offsetReads: offsetReads.mock.calls.length, nanTests: nanTests.mock.calls.length };
      vi.restoreAllMocks();
      return work;
    };
    const [few, many] = [countWork(300), countWork(3000)];
    expect(many.offsetReads).toBeLessThanOrEqual(few.offsetReads * 10);
    expect(many.nanTests).toBe(few.nanTests);
  });

  const viewsOfBlock = (changedByte) => {
    const bytes = new Uint8Array(1 << 20);
    bytes[changedByte] = 1;
    return Array.from({ length: 2000 }, (_, index) => new Uint16Array(bytes.buffer, index * 2));
  };

  it("write its bytes once in JSON", () => {
    const views = viewsOfBlock(5000);
    const text = stringifyJson(toJson(views));
    expect(text.length).toBeLessThan(3 << 20);
    expect(codec.hash(fromJson(JSON.parse(text)))).toBe(codec.hash(views));
  });

  it("compare only the pages that differ in a diff", () => {
    const [a, b] = [viewsOfBlock(8190), viewsOfBlock(8192)].map((data) => ({
      data: data.slice(0, 3),
      random: 0n,
    }));
    expect(diffStates(a, b).map(({ path }) => path)).toEqual([
      "[0][4095]",
      "[0][4096]",
      "[1][4094]",
      "[1][4095]",
      "[2][4093]",
      "[2][4094]",
    ]);
  });
});

describe("a resizable buffer", () => {
  const copiers = {
    bytes: (value) => codec.decode(codec.encode(value)),
    JSON: (value) => fromJson(JSON.parse(stringifyJson(toJson(value)))),
  };
  const look = (view) => {
    try {
      return [view.byteOffset, view.byteLength, ...new Uint8Array(view.buffer)];
    } catch {
      return "out of bounds";
    }
  };

  it.each(Object.entries(copiers))("comes back from %s with views that follow it as before", (_, copy) => {
    const view = fc.tuple(
      fc.constantFrom(Uint8Array, Int32Array, DataView),
      fc.nat(4),
      fc.option(fc.nat(4), { nil: undefined }),
    );
    const property = fc.property(
      fc.array(view, { minLength: 1, maxLength: 3 }),
      fc.nat(32),
      (layout, length) => {
        const buffer = new ArrayBuffer(32, { maxByteLength: 32 });
        new Uint8Array(buffer).forEach((_, index, bytes) => (bytes[index] = index + 1));
        const views = layout.map(([Kind, start, count]) => new Kind(buffer, start * 4, count));
        buffer.resize(length);
        const before = views.map(look);
        const copies = copy(views);
        expect(views.map(look)).toEqual(before);
        expect(codec.hash(copies)).toBe(codec.hash(views));
        for (const next of [length, 32, 31, 17, 8, 0]) {
          for (const resized of [buffer, copies[0].buffer]) resized.resize(next);
          expect(copies.map(look)).toEqual(views.map(look));
        }
      },
    );
    fc.assert(property, GRAPH_FUZZ);
  });

  it("hashes as a fixed one", () => {
    const stateOf = (options) => {
      const [alone, viewed, shared] = [0, 1, 2].map(() => new ArrayBuffer(8, options));
      return [alone, new Uint8Array(viewed, 2).fill(7), shared, new Uint16Array(shared, 4).fill(9)];
    };
    expect(codec.hash(stateOf({ maxByteLength: 64 }))).toBe(codec.hash(stateOf()));
  });

  it("has the documented bytes", () => {
    const view = new Uint8Array(new ArrayBuffer(1, { maxByteLength: 9 }));
    expect([...codec.encode(view)]).toEqual([0x12, 5, 0, 0, 0, 1, 1, 0, 1, 3, 0, 0, 1, 0x18, 1, 0, 9, 1, 0]);
  });
});
