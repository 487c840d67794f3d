export type { Class, ClassTable, SavedClass } from "./classes.ts";
export { Codec } from "./codec/public-codec.ts";
export type { CodecOptions } from "./codec/type-table.ts";
export { describeValue, type ValueDescription } from "./describe.ts";
export type { Gap, GapKind } from "./gaps.ts";
export { fromJson } from "./json/from-json.ts";
export type { Json } from "./json/json.ts";
export { formatValue, stringifyJson } from "./json/stringify.ts";
export { toJson } from "./json/to-json.ts";
export { kindOf, numericValueOf, type ValueKind } from "./kinds.ts";
export { childCount, childrenOf, indexOfChild, type Child } from "./paths/children.ts";
export { pathsOfObjects } from "./paths/canonical-paths.ts";
export type { SharedObject } from "./paths/other-paths.ts";
export { parsePath } from "./paths/parse-path.ts";
export {
  ABSENT,
  compilePath,
  readChild,
  readPath,
  valueAtPath,
  type PathReader,
  type PathResult,
} from "./paths/read-path.ts";
export {
  appendSegment,
  formatPath,
  formatSegment,
  RANDOM_PATH,
  ROOT_PATH,
  type PathSegment,
} from "./paths/segments.ts";
export type { ShownState, StateStatus } from "./shown-state.ts";
export { escapeControlCharacters } from "./text.ts";
