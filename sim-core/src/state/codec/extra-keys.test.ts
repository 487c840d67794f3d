import { afterEach, describe, expect, it, vi } from "vitest";

afterEach(() => void vi.restoreAllMocks());

const KINDS = {
  "a short typed array": () => new Int16Array(3),
  "a typed array": () => new Float64Array(100),
  "a long typed array": () => new Uint8Array(70_000),
  "a Node Buffer": () => Buffer.alloc(100),
  "an array": () => new Array(100).fill(0),
  "a long array": () => new Array(70_000).fill(0),
  "a long array with holes": () => new Array(70_000).fill(0, 5),
  "an ArrayBuffer": () => new ArrayBuffer(100),
  "a DataView": () => new DataView(new ArrayBuffer(100)),
  "a Map": () => new Map(),
  "a Set": () => new Set(),
  "a Date": () => new Date(0),
};

describe.each(["Node", "another host"])("an extra property, in %s", (host) => {
  async function loadCodec() {
    vi.resetModules();
    if (host !== "Node") vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
    return (await import("./codec.ts")).Codec;
  }

  it.each(Object.entries(KINDS))("is refused on %s", async (_, create) => {
    const Codec = await loadCodec();
    const codec = new Codec({ auditsAll: true });
    const state = { grid: create() };
    const hash = codec.hash(state);
    state.grid.width = 5;
    expect(() => codec.hash(state)).toThrow(/grid\.width is an extra property/);
    expect(() => new Codec().encode(state)).toThrow(/grid\.width is an extra property/);
    expect(() => codec.hash(Object.assign(create(), { [Symbol("tag")]: 1 }))).toThrow(/symbol key/);
    delete state.grid.width;
    expect(codec.hash(state)).toBe(hash);
  });

  it("is refused whatever its name, and on the buffer behind a view", async () => {
    const Codec = await loadCodec();
    const view = new Uint8Array(100);
    view.buffer.owner = 1;
    for (const value of [
      Object.assign(new Map(), { length: 100 }),
      Object.assign(new DataView(new ArrayBuffer(1)), { 0: 1 }),
      Object.defineProperty(new Uint8Array(100), "length", { value: 1e9 }),
      view,
    ])
      expect(() => new Codec().hash({ value })).toThrow(/extra property/);
  });

  it("is found at once in a run's first ticks, and later within a round", async () => {
    const Codec = await loadCodec();
    for (const [ticksBefore, ticksAfter] of [
      [5, 1],
      [300, 128],
    ]) {
      const [codec, state] = [new Codec(), { grid: new Uint8Array(5000) }];
      const run = (ticks) => Array.from({ length: ticks }, () => codec.hash(state));
      run(ticksBefore);
      state.grid.width = 5;
      expect(() => run(ticksAfter)).toThrow(/extra property/);
    }
  });

  it("is not looked for by listing the cells of a large typed array at each tick", async () => {
    const [codec, grid] = [new (await loadCodec())(), new Uint8Array(1 << 20)];
    codec.hash({ grid });
    const spies = ["getOwnPropertyNames", "keys", "values"].map((name) => vi.spyOn(Object, name));
    for (let tick = 0; tick < 130; tick++) codec.hash({ grid });
    expect(spies.flatMap(({ mock }) => mock.calls).filter(([object]) => object === grid)).toHaveLength(0);
  });

  it("is left out where gaps are allowed", async () => {
    const codec = new (await loadCodec())({ allowsGaps: true });
    expect(codec.hash(Object.assign(new Uint8Array(100), { width: 5 }))).toBe(
      codec.hash(new Uint8Array(100)),
    );
  });
});
