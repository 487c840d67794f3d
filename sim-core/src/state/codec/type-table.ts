import { coreClasses as ownCoreClasses } from "../../core-type.ts";
import { RetickError } from "../../errors.ts";
import { WideFixed } from "../../math/wide-fixed.ts";
import { BINARY_KINDS } from "../binary.ts";
import {
  builtInName,
  constructorOf,
  Family,
  knownRecordType,
  placeholderPrototype,
  type Class,
  type ClassTable,
  type RecordType,
  type SavedClass,
} from "../classes.ts";
import type { Fields } from "../kinds.ts";
import { extendsBuiltIn, hasPrivateFields, ruleOfUnregistered } from "./unregistered.ts";

export interface CodecOptions {
  classes?: ClassTable;
  /** The copies of sim-core's classes to decode into; a bundle has its own. */
  coreClasses?: Readonly<Record<string, Class>>;
  /** Looks for accessors, symbol keys and hidden fields in every object each time, at several times the cost. */
  auditsAll?: boolean;
  /** With `false`, even the first call only samples. For states that have been stored before. */
  auditsFirst?: boolean;
  /** Takes any value as a state, and marks what it cannot store where it would refuse it. */
  allowsGaps?: boolean;
  /** @internal The remedy for any value past a limit, where the usual ones do not apply. */
  advice?: string;
}

/** How the codec stores the objects that have one prototype. */
export type StorageRule =
  | { kind: "array" | "map" | "set" | "date" | "binary" | "wideFixed" }
  | { kind: "record"; type: RecordType; hasPrivate?: boolean }
  /** Stored as a record of other fields than its own. */
  | { kind: "value"; type: RecordType; hasPrivate: boolean; fieldsOf(object: object): Fields }
  | { kind: "saved"; name: string; entry: SavedClass }
  | { kind: "opaque"; name: string };

const BUILT_IN_KINDS = { Array: "array", Map: "map", Set: "set", Date: "date" } as const;

/** Maps prototypes to types for writing, and types to prototypes for reading. */
export class TypeTable {
  /** How many of the classes that were met have private fields. */
  privateClassCount = 0;
  private readonly entries = new Map<string, Class | SavedClass>();
  private readonly names = new Map<object, string>();
  private readonly coreClasses: Readonly<Record<string, Class>>;
  private readonly rules = new WeakMap<object, StorageRule>();
  private readonly bare: StorageRule = { kind: "record", type: knownRecordType(null)! };

  constructor({ classes = {}, coreClasses = ownCoreClasses }: CodecOptions) {
    this.coreClasses = coreClasses;
    for (const [name, entry] of Object.entries(classes)) {
      const prototype = prototypeOfEntry(name, entry);
      this.entries.set(name, entry);
      if (!this.names.has(prototype)) this.names.set(prototype, name);
    }
  }

  ruleOf(object: object): StorageRule {
    const prototype = Object.getPrototypeOf(object) as object | null;
    if (prototype === null) return this.bare;
    let rule = this.rules.get(prototype);
    if (rule === undefined) {
      this.rules.set(prototype, (rule = this.classify(prototype, object)));
      if ("hasPrivate" in rule && rule.hasPrivate) this.privateClassCount++;
    }
    return rule;
  }

  prototypeOf({ family, name }: RecordType): object | null {
    if (family === Family.plain) return Object.prototype;
    if (family === Family.bare) return null;
    const isKnownCore = family === Family.core && Object.hasOwn(this.coreClasses, name);
    const entry = family === Family.user ? this.entries.get(name) : isKnownCore && this.coreClasses[name];
    return typeof entry === "function" ? (entry.prototype as object) : placeholderPrototype(family, name);
  }

  createWideFixed(hi: number, lo: number): object {
    const Wide = (this.coreClasses.Fixed ?? WideFixed) as typeof WideFixed;
    return new Wide(hi, lo);
  }

  savedClassOf(name: string): SavedClass | undefined {
    const entry = this.entries.get(name);
    return typeof entry === "object" ? entry : undefined;
  }

  private classify(prototype: object, sample: object): StorageRule {
    const type = knownRecordType(prototype);
    if (type?.family === Family.core && type.name === "Fixed") return { kind: "wideFixed" };
    if (type?.family === Family.opaque) return { kind: "opaque", name: type.name };
    if (type !== undefined) return { kind: "record", type };
    const builtIn = builtInName(prototype) ?? "";
    if (Object.hasOwn(BUILT_IN_KINDS, builtIn)) return { kind: BUILT_IN_KINDS[builtIn as "Map"] };
    const isNodeBuffer = ArrayBuffer.isView(sample) && constructorOf(prototype)?.name === "Buffer";
    if (isNodeBuffer || BINARY_KINDS.includes(builtIn as "DataView")) return { kind: "binary" };

    const name = this.names.get(prototype);
    if (name === undefined) return ruleOfUnregistered(prototype);
    const entry = this.savedClassOf(name);
    if (entry) return { kind: "saved", name, entry };
    if (extendsBuiltIn(prototype)) return ruleOfUnregistered(prototype);
    return { kind: "record", type: { family: Family.user, name }, hasPrivate: hasPrivateFields(prototype) };
  }
}

function prototypeOfEntry(name: string, entry: Class | SavedClass): object {
  const isSaved =
    typeof entry === "object" && typeof entry?.save === "function" && typeof entry.load === "function";
  const constructor = isSaved ? entry.class : entry;
  if (typeof constructor === "function" && constructor.prototype) return constructor.prototype as object;
  throw new RetickError("bad-simulation", `classes.${name} must be a class, or { class, save, load }.`);
}
