import { findGaps } from "../gaps.ts";
import { createFilter, type IgnoreFilter } from "../paths/ignore.ts";
import type { AuditScope } from "./auditor.ts";
import { Decoder } from "./decoder.ts";
import { Encoder } from "./encoder.ts";
import { isPartial } from "./format.ts";
import { Hasher } from "./hasher.ts";
import { HiddenMembers } from "./hidden-members.ts";
import { findIgnored, type Ignored } from "./ignored.ts";
import { explainRefusal, Refusal, refuseGaps } from "./refusal.ts";
import { TypeTable, type CodecOptions } from "./type-table.ts";
import type { Walker, WalkOptions } from "./walker.ts";

/** Changes whenever any value gets another hash. */
export const HASH_VERSION = 1;

/** A replay gives these back to the simulation, so they can have no gaps. */
const REPLAYED_VALUES = ["input", "config", "ambient value"];

/**
 * Stores, restores and hashes values, without loss unless it `allowsGaps`; see docs/state-encoding.md. Keep one for many calls: it learns
 * the shapes of the objects and their order. Instances of classes that it was not given decode as inert
 * placeholders, which encode and hash as the originals did.
 */
export class Codec {
  private readonly types: TypeTable;
  private readonly hidden = new HiddenMembers();
  private readonly auditScope: AuditScope;
  private readonly allowsGaps: boolean;
  private readonly advice: string | undefined;
  private readonly filters = new WeakMap<readonly string[], IgnoreFilter>();
  // Each is taken while it works, so a class's `save` or `load` can use the same Codec.
  private idleEncoder: Encoder | undefined;
  private idleDecoder: Decoder | undefined;
  private idleHasher: Hasher | undefined;

  constructor(options: CodecOptions = {}) {
    const { auditsAll = false, auditsFirst = true, allowsGaps = false } = options;
    this.types = new TypeTable(options);
    this.auditScope = auditsAll ? "all" : auditsFirst ? "first" : "some";
    this.allowsGaps = allowsGaps;
    this.advice = options.advice;
  }

  /** @internal Grows when a value has a kind of gap that none before it had. */
  get gapKindCount(): number {
    return this.hidden.kinds.size + this.types.privateClassCount;
  }

  /** Equal values give equal bytes. `rootName` says in an error what the value is: "input", "config", "event". */
  encode(value: unknown, rootName = "state"): Uint8Array {
    return this.encodeWith(value, rootName, { scope: rootName === "state" ? this.auditScope : "all" });
  }

  /** Cheaper than the two calls, since only the hash searches for what cannot be stored. */
  hashAndEncode(
    value: unknown,
    saltHi = 0,
    saltLo = 0,
    ignore?: readonly string[],
  ): { hash: number; bytes: Uint8Array } {
    const ignored = this.findIgnored(value, ignore);
    for (;;) {
      const hash = this.hashWith(value, saltHi, saltLo, ignored);
      const { accessorShapeCount } = this.hidden;
      const bytes = this.encodeWith(value, "state", { scope: "none", ignored });
      if (accessorShapeCount === this.hidden.accessorShapeCount) return { hash, bytes };
    }
  }

  decode(bytes: Uint8Array): unknown {
    const decoder = this.idleDecoder ?? new Decoder(this.types);
    this.idleDecoder = undefined;
    try {
      return decoder.decode(bytes);
    } finally {
      this.idleDecoder = decoder;
    }
  }

  /** An unsigned 32-bit hash of all that `encode` stores outside the paths to `ignore`, and of the two words of the salt. */
  hash(value: unknown, saltHi = 0, saltLo = 0, ignore?: readonly string[]): number {
    return this.hashWith(value, saltHi, saltLo, this.findIgnored(value, ignore));
  }

  private findIgnored(value: unknown, patterns: readonly string[] | undefined): Ignored | undefined {
    if (!patterns?.length) return undefined;
    if (!this.filters.has(patterns)) this.filters.set(patterns, createFilter(patterns));
    return findIgnored(value, this.filters.get(patterns));
  }

  private hashWith(value: unknown, saltHi: number, saltLo: number, ignored: Ignored | undefined): number {
    const hasher = this.idleHasher ?? new Hasher(this.types, this.hidden);
    this.idleHasher = undefined;
    try {
      const options = { scope: this.auditScope, ignored };
      const hash = this.walk(hasher, value, "state", options, (as) => hasher.hash(value, saltHi, saltLo, as));
      if (hasher.hasGaps) this.hidden.kinds.add("class");
      if (ignored?.size) this.hidden.kinds.add("ignored");
      // The encoder names the gaps.
      if (!this.allowsGaps && (hasher.hasGaps || hasher.listLeftOut().length > 0))
        this.encodeWith(value, "state", { scope: "all" });
      return hash;
    } finally {
      this.idleHasher = hasher;
    }
  }

  private encodeWith(value: unknown, rootName: string, options: WalkOptions): Uint8Array {
    const encoder = this.idleEncoder ?? new Encoder(this.types, this.hidden);
    this.idleEncoder = undefined;
    try {
      const bytes = this.walk(encoder, value, rootName, options, (as) => encoder.encode(value, as));
      if (!isPartial(bytes)) return bytes;
      if (options.ignored || (this.allowsGaps && !REPLAYED_VALUES.includes(rootName))) return bytes;
      throw refuseGaps(
        `The ${rootName} cannot be stored`,
        findGaps(new Codec().decode(bytes)),
        "It must be data: primitives, objects, arrays, Map, Set, Date, typed arrays, or instances of `classes`.",
      );
    } finally {
      this.idleEncoder = encoder;
    }
  }

  /** Walks again where a walk may have read an accessor: it has found one in a new shape, or something has thrown. */
  private walk<Result>(
    walker: Walker,
    value: unknown,
    rootName: string,
    options: WalkOptions,
    run: (options: WalkOptions) => Result,
  ): Result {
    const { accessorShapeCount } = this.hidden;
    try {
      const result = run(options);
      if (options.isCareful || accessorShapeCount === this.hidden.accessorShapeCount) return result;
    } catch (error) {
      if (error instanceof Refusal)
        throw explainRefusal(error, value, rootName, walker.openSaves, this.advice);
      if (options.isCareful) throw error;
    }
    return this.walk(walker, value, rootName, { ...options, isCareful: true }, run);
  }
}
