export { BitReader } from "./bit-reader.ts";
export { BitWriter } from "./bit-writer.ts";
export { equalBytes } from "./equal-bytes.ts";
export { decodeUtf8, encodeUtf8 } from "./utf8.ts";
