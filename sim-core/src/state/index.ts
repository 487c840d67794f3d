export type { Class, ClassTable, SavedClass } from "./classes.ts";
export { Codec, HASH_VERSION } from "./codec/codec.ts";
export type { CodecOptions } from "./codec/type-table.ts";
export type { ShownState, StateStatus } from "./shown-state.ts";
