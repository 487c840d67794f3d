import { checkInteger } from "./check-integer.ts";

declare const brand: unique symbol;

/** A handle, as an unsigned 32-bit number: an index in the low 24 bits and a generation in the high 8. */
export type Entity = number & { readonly [brand]: "Entity" };

const INDEX_BITS = 24;
const MAX_INDEX = 0xff_ffff;
const MAX_GENERATION = 0xff;
const NONE = 0xffff_ffff as Entity;

export const Entity = /* @__PURE__ */ Object.freeze({
  /** Stands for no entity. It has the last index, which no pool hands out. */
  NONE,
  MAX_INDEX,
  MAX_GENERATION,

  create(index: number, generation = 0): Entity {
    checkInteger("An entity's index", index, 0, MAX_INDEX);
    checkInteger("An entity's generation", generation, 0, MAX_GENERATION);
    return (((generation << INDEX_BITS) | index) >>> 0) as Entity;
  },
  index: (entity: Entity): number => entity & MAX_INDEX,
  generation: (entity: Entity): number => entity >>> INDEX_BITS,
  /** Whether it is a handle other than `NONE`. Only its pool knows whether it is alive. */
  isValid: (value: unknown): value is Entity =>
    typeof value === "number" && value >>> 0 === value && value !== NONE,
  /** The same index in the next generation; after 255 comes 0. */
  nextGeneration: (entity: Entity): Entity => ((entity + (1 << INDEX_BITS)) >>> 0) as Entity,
  /** By index, then by generation. */
  compare: (a: Entity, b: Entity): number => Math.sign((a & MAX_INDEX) - (b & MAX_INDEX) || a - b),
  /** Index and generation, as "12v3". */
  toString: (entity: Entity): string =>
    entity === NONE ? "none" : `${entity & MAX_INDEX}v${entity >>> INDEX_BITS}`,
});
