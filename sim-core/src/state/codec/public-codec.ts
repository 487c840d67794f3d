import { allCoreClasses } from "../../primitives/core-classes.ts";
import { Codec as BareCodec } from "./codec.ts";
import type { CodecOptions } from "./type-table.ts";

/**
 * Stores, restores and hashes values; see docs/state-encoding.md. Keep one for many calls. Unlike the recorder's own,
 * it decodes sim-core's collections even in a program that imports none of them.
 */
export class Codec extends BareCodec {
  constructor(options: CodecOptions = {}) {
    super({ ...options, coreClasses: options.coreClasses ?? allCoreClasses });
  }
}
