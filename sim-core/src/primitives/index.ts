export { coreClasses } from "./core-classes.ts";
export { Entity } from "./entity.ts";
export { Random } from "./random.ts";
export type { Seed } from "./seed.ts";
