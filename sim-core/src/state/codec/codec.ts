import type { AuditScope } from "./auditor.ts";
import { Decoder } from "./decoder.ts";
import { Encoder } from "./encoder.ts";
import { Hasher } from "./hasher.ts";
import { explainRefusal, Refusal } from "./refusal.ts";
import { TypeTable, type CodecOptions } from "./type-table.ts";

/** Changes whenever any value gets another hash. */
export const HASH_VERSION = 1;

/**
 * Stores, restores and hashes values without loss; see docs/state-encoding.md. Keep one for many calls: it learns
 * the shapes of the objects and their order. Instances of classes that it was not given decode as inert
 * placeholders, which encode and hash as the originals did.
 */
export class Codec {
  private readonly types: TypeTable;
  private readonly auditScope: AuditScope;
  // Each is taken while it works, so a class's `save` or `load` can use the same Codec.
  private idleEncoder: Encoder | undefined;
  private idleDecoder: Decoder | undefined;
  private idleHasher: Hasher | undefined;

  constructor(options: CodecOptions = {}) {
    const { auditsAll = false, auditsFirst = true } = options;
    this.types = new TypeTable(options);
    this.auditScope = auditsAll ? "all" : auditsFirst ? "first" : "some";
  }

  /** Equal values give equal bytes. `rootName` says in an error what the value is: "input", "config", "event". */
  encode(value: unknown, rootName = "state"): Uint8Array {
    return this.encodeAuditing(value, rootName, rootName === "state" ? this.auditScope : "all");
  }

  /** Cheaper than the two calls, since only the hash searches for what cannot be stored. */
  hashAndEncode(value: unknown, saltHi = 0, saltLo = 0): { hash: number; bytes: Uint8Array } {
    return { hash: this.hash(value, saltHi, saltLo), bytes: this.encodeAuditing(value, "state", "none") };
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

  /** An unsigned 32-bit hash of all that `encode` stores, and of the two words of the salt. */
  hash(value: unknown, saltHi = 0, saltLo = 0): number {
    const hasher = this.idleHasher ?? new Hasher(this.types);
    this.idleHasher = undefined;
    try {
      return hasher.hash(value, saltHi, saltLo, this.auditScope);
    } catch (error) {
      throw error instanceof Refusal ? explainRefusal(error, value, "state", hasher.openSaves) : error;
    } finally {
      this.idleHasher = hasher;
    }
  }

  private encodeAuditing(value: unknown, rootName: string, scope: AuditScope): Uint8Array {
    const encoder = this.idleEncoder ?? new Encoder(this.types);
    this.idleEncoder = undefined;
    try {
      return encoder.encode(value, scope);
    } catch (error) {
      throw error instanceof Refusal ? explainRefusal(error, value, rootName, encoder.openSaves) : error;
    } finally {
      this.idleEncoder = encoder;
    }
  }
}
