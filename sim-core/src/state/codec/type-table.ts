import { RetickError } from "../../errors.ts";
import { WideFixed } from "../../math/wide-fixed.ts";
import { coreClasses as ownCoreClasses } from "../../primitives/core-classes.ts";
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
import { hasPrivateMembers } from "./private-members.ts";

export interface CodecOptions {
  classes?: ClassTable;
  /** The copies of sim-core's classes to decode into; a bundle has its own. */
  coreClasses?: Readonly<Record<string, Class>>;
  /** Looks for accessors, symbol keys and hidden fields in every object each time, at several times the cost. */
  auditsAll?: boolean;
  /** With `false`, even the first call only samples. For states that have been stored before. */
  auditsFirst?: boolean;
  /**
   * Leaves out `#private` members and the extra properties of binary data and long arrays, where it would refuse them.
   * For replaying a run that was recorded without noticing them.
   */
  skipsHiddenState?: boolean;
}

/** How the codec stores the objects that have one prototype. */
export type StorageRule =
  | { kind: "array" | "map" | "set" | "date" | "binary" | "wideFixed" }
  | { kind: "record"; type: RecordType }
  | { kind: "saved"; name: string; entry: SavedClass }
  | { kind: "refused"; what: string; advice: string };

const BUILT_IN_KINDS = { Array: "array", Map: "map", Set: "set", Date: "date" } as const;

/** Maps prototypes to types for writing, and types to prototypes for reading. */
export class TypeTable {
  readonly skipsHiddenState: boolean;
  private readonly entries = new Map<string, Class | SavedClass>();
  private readonly names = new Map<object, string>();
  private readonly coreClasses: Readonly<Record<string, Class>>;
  private readonly rules = new WeakMap<object, StorageRule>();
  private readonly bare: StorageRule = { kind: "record", type: knownRecordType(null)! };

  constructor({ classes = {}, coreClasses = ownCoreClasses, skipsHiddenState = false }: CodecOptions) {
    this.skipsHiddenState = skipsHiddenState;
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
    if (rule === undefined) this.rules.set(prototype, (rule = this.classify(prototype, object)));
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
    if (type !== undefined) return { kind: "record", type };
    const builtIn = builtInName(prototype) ?? "";
    if (Object.hasOwn(BUILT_IN_KINDS, builtIn)) return { kind: BUILT_IN_KINDS[builtIn as "Map"] };
    const isNodeBuffer = ArrayBuffer.isView(sample) && constructorOf(prototype)?.name === "Buffer";
    if (isNodeBuffer || BINARY_KINDS.includes(builtIn as "DataView")) return { kind: "binary" };

    const name = this.names.get(prototype);
    if (name === undefined) return refuseUnregistered(prototype);
    const entry = this.savedClassOf(name);
    if (entry) return { kind: "saved", name, entry };
    const refusal = this.skipsHiddenState ? undefined : refuseHiddenState(name, prototype);
    return refusal ?? { kind: "record", type: { family: Family.user, name } };
  }
}

function prototypeOfEntry(name: string, entry: Class | SavedClass): object {
  const isSaved =
    typeof entry === "object" && typeof entry?.save === "function" && typeof entry.load === "function";
  const constructor = isSaved ? entry.class : entry;
  if (typeof constructor === "function" && constructor.prototype) return constructor.prototype as object;
  throw new RetickError("bad-simulation", `classes.${name} must be a class, or { class, save, load }.`);
}

function refuseUnregistered(prototype: object): StorageRule {
  const name = constructorOf(prototype)?.name;
  if (name === undefined) {
    const advice = "Copy its fields into a plain object";
    return { kind: "refused", what: "an object whose prototype belongs to no class", advice };
  }
  const what = `an instance of the unregistered class ${name || "with no name"}`;
  const advice = `Add \`classes: { ${name || "Name: TheClass"} }\``;
  return refuseHiddenState(name, prototype) ?? { kind: "refused", what, advice };
}

/** Instances of some classes hold more than their own fields show. */
function refuseHiddenState(name: string, prototype: object): StorageRule | undefined {
  const advice = `Give it its own save and load, as \`classes: { ${name}: { class: ${name}, save, load } }\``;
  for (
    let link: object | null = prototype;
    link !== null;
    link = Object.getPrototypeOf(link) as object | null
  ) {
    const builtIn = builtInName(link);
    if (builtIn !== undefined && builtIn !== "Object") {
      const origin =
        link === prototype ? `the built-in class ${builtIn}` : `${name}, which extends ${builtIn}`;
      return { kind: "refused", what: `an instance of ${origin}`, advice };
    }
    const constructor = constructorOf(link);
    if (constructor && hasPrivateMembers(Function.prototype.toString.call(constructor))) {
      return { kind: "refused", what: `an instance of ${name}, which has #private fields`, advice };
    }
  }
  return undefined;
}
