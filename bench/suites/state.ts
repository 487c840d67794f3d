// The hash, the snapshot codec and the diff, beside their peers and at ten times the size.
import { deserialize, serialize } from "node:v8";
import jsonPatch from "fast-json-patch";
import { create as createDiffer } from "jsondiffpatch";
import microdiff from "microdiff";
import { Packr } from "msgpackr";
import { childrenOf, Codec, diffStates, type Change } from "retick";
import loadXxhash, { type XXHashAPI } from "xxhash-wasm";
import { formatMs, measureAll, type Row } from "../measure.ts";
import type { Unit } from "../workloads/moving-units.ts";
import { rowAgainst, rowOfGrowth } from "../rows.ts";
import { columnsOf, createWorld, hashByHand, moveUnits, type World } from "./state/units.ts";

const UNIT_COUNT = 10_000;
const LONG = { budgetMs: 800 };

function diff(a: unknown, b: unknown, changeCount: number): Change[] {
  const changes = diffStates({ data: a, random: 1n }, { data: b, random: 1n });
  if (changes.length !== changeCount)
    throw new Error(`Expected ${changeCount} changes, got ${changes.length}.`);
  return changes;
}

/** Hashes two copies in turn, so that no object is one of the call before. */
function hashInTurns(create: () => World): () => number {
  const [codec, worlds] = [new Codec(), [create(), create()]];
  return () => codec.hash(worlds.reverse()[0]);
}

function createStandingWorld(): World {
  const world = createWorld(UNIT_COUNT);
  for (const { vel } of world.units) vel.x = vel.y = 0;
  return world;
}

function hashRows(xxhash: XXHashAPI): Row[] {
  const [codec, world] = [new Codec(), createWorld(UNIT_COUNT)];
  const ms = measureAll(
    {
      same: () => codec.hash(world),
      fresh: hashInTurns(() => createWorld(UNIT_COUNT)),
      twins: hashInTurns(createStandingWorld),
      json: () => xxhash.h64(JSON.stringify(world)),
      hand: () => hashByHand(world),
    },
    LONG,
  );
  const json = { "JSON.stringify and xxhash64": ms.json };
  return [
    rowAgainst("Hash 10,000 units", ms.same, json, 4),
    rowAgainst("Hash 10,000 units", ms.same, { "a hand-written loop": ms.hand }, 1 / 2),
    rowAgainst("The same, all objects new each tick", ms.fresh, json, 4),
    rowAgainst("The same, and a third of them look alike", ms.twins, json),
  ];
}

function columnRow(xxhash: XXHashAPI): Row {
  const [codec, columns] = [new Codec(), columnsOf(createWorld(UNIT_COUNT))];
  const bytes = Buffer.concat(Object.values(columns).map((column) => new Uint8Array(column.buffer)));
  const ms = measureAll({ ours: () => codec.hash(columns), peer: () => xxhash.h64Raw(bytes) });
  return rowAgainst("Hash 10,000 units as columns", ms.ours, { "xxhash-wasm": ms.peer }, 1 / 3);
}

function snapshotRows(): Row[] {
  const [codec, packr, world] = [new Codec(), new Packr(), createWorld(UNIT_COUNT)];
  const [ours, packed, serialized] = [codec.encode(world), Buffer.from(packr.pack(world)), serialize(world)];
  const { encode, ...encoders } = measureAll(
    {
      encode: () => codec.encode(world),
      msgpackr: () => packr.pack(world),
      "v8.serialize": () => serialize(world),
    },
    LONG,
  );
  const { decode, ...decoders } = measureAll(
    {
      decode: () => codec.decode(ours),
      msgpackr: () => packr.unpack(packed),
      "v8.deserialize": () => deserialize(serialized),
    },
    LONG,
  );
  const { clone } = measureAll({ clone: () => structuredClone(world) });
  return [
    rowAgainst("Snapshot 10,000 units", encode, encoders, 1.5),
    rowAgainst("Restore 10,000 units", decode, decoders, 1.5),
    rowAgainst("Snapshot and restore", encode + decode, { structuredClone: clone }, 1.5),
  ];
}

function inputRow(): Row {
  const [codec, input] = [new Codec(), { move: 1, fire: false, aim: "left" }];
  const bytes = codec.encode(input, "input");
  const ms = measureAll({
    encode: () => codec.encode(input, "input"),
    decode: () => codec.decode(bytes),
    clone: () => structuredClone(input),
  });
  const row = rowAgainst("Encode and decode one input", ms.encode + ms.decode, { structuredClone: ms.clone });
  return { ...row, ours: `${formatMs(ms.encode)} and ${formatMs(ms.decode)}` };
}

function worldsWithTenChanges(unitCount: number): [World, World] {
  const [a, b] = [createWorld(unitCount), createWorld(unitCount)];
  for (let index = 0; index < unitCount; index += unitCount / 10) b.units[index].pos.x += 1;
  return [a, b];
}

function diffRow(): Row {
  const [a, b] = worldsWithTenChanges(UNIT_COUNT);
  const differ = createDiffer({ objectHash: (unit) => String((unit as Unit).id) });
  const { ours, ...peers } = measureAll(
    {
      ours: () => diff(a, b, 10),
      "fast-json-patch": () => jsonPatch.compare(a, b),
      microdiff: () => microdiff(a, b),
      "jsondiffpatch by id": () => differ.diff(a, b),
    },
    LONG,
  );
  return rowAgainst("Diff 10,000 units with 10 changes, by id", ours, peers, 1);
}

function growthRow(work: string, size: number, prepare: (size: number) => () => unknown): Row {
  const ms = measureAll({ large: prepare(size), tenth: prepare(size / 10) }, { minSamples: 4 });
  return rowOfGrowth(work, ms.large, ms.tenth);
}

function codecGrowthRows(subject: string, size: number, create: (size: number) => unknown): Row[] {
  const withCodec =
    (task: (codec: Codec, value: unknown, bytes: Uint8Array) => unknown) => (size: number) => {
      const [codec, value] = [new Codec(), create(size)];
      const bytes = codec.encode(value);
      return () => task(codec, value, bytes);
    };
  return [
    growthRow(
      `Hash ${subject}`,
      size,
      withCodec((codec, value) => codec.hash(value)),
    ),
    growthRow(
      `Snapshot ${subject}`,
      size,
      withCodec((codec, value) => codec.encode(value)),
    ),
    growthRow(
      `Restore ${subject}`,
      size,
      withCodec((codec, _, bytes) => codec.decode(bytes)),
    ),
  ];
}

const createCells = (cellCount: number): Float32Array =>
  new Float32Array(cellCount).map((_, index) => index / 3);

const withoutTarget = (row: Row): Row => ({ ...row, target: "", met: undefined });

function tenTimesRows(): Row[] {
  return [
    ...codecGrowthRows("100,000 units", 100_000, createWorld),
    growthRow("Diff 100,000 units with 10 changes", 100_000, (unitCount) => {
      const [a, b] = worldsWithTenChanges(unitCount);
      return () => diff(a, b, 10);
    }),
    growthRow("Diff with a million changes, in 500,000 units", 500_000, (unitCount) => {
      const [a, b] = [createWorld(unitCount), createWorld(unitCount)];
      moveUnits(b);
      return () => diff(a, b, unitCount * 2);
    }),
    ...codecGrowthRows("ten million cells", 10_000_000, createCells),
    withoutTarget(
      growthRow("For scale, a plain copy of those cells", 10_000_000, (cellCount) => {
        const cells = createCells(cellCount);
        return () => cells.slice();
      }),
    ),
    growthRow("Diff ten million cells with one change", 10_000_000, (cellCount) => {
      const [a, b] = [createCells(cellCount), createCells(cellCount).fill(-1, -1)];
      return () => diff(a, b, 1);
    }),
    withoutTarget(growthRow("List the last 50 of 100,000 units for the tree", 100_000, listLastRows)),
  ];
}

function listLastRows(unitCount: number): () => unknown {
  const { units } = createWorld(unitCount);
  return () => childrenOf(units, unitCount - 50, 50);
}

export default async (): Promise<Row[]> => {
  const xxhash = await loadXxhash();
  return [
    ...hashRows(xxhash),
    columnRow(xxhash),
    ...snapshotRows(),
    inputRow(),
    diffRow(),
    ...tenTimesRows(),
  ];
};
