// `import … from "#internal"`: what the app, the command line and the toolchain share. It is not public API.
export { equalBytes } from "./bits/equal-bytes.ts";
export { codeChunk } from "./replay/format/attachment-chunks.ts";
export { type EngineOptions, ReplayEngine } from "./replay/engine/engine.ts";
export {
  constructorOf,
  defineField,
  Family,
  knownRecordType,
  placeholderPrototype,
} from "./state/classes.ts";
export { segmentOfKey } from "./state/paths/segments.ts";
export { type HeadlessOptions, parseSeed, recordHeadless } from "./operations/record.ts";
