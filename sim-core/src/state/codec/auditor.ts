import { isArrayIndex } from "../sparse.ts";
import { MAX_OBJECTS } from "./format.ts";
import { Refusal } from "./refusal.ts";
import type { StorageRule } from "./type-table.ts";

/** A value of up to this many objects is searched whole each time. */
const FEW_OBJECTS = 48;
const WALKS_PER_ROUND = 128;
/** Listing an array's keys makes a string of each index, so the longer it is, the more rarely it is searched. */
const LONGEST_ARRAY = { always: 16, eachRound: 1024, whenAllAre: 1 << 16 };

/** "first" is all on the first walk, and some on later ones. */
export type AuditScope = "all" | "first" | "some" | "none";

/**
 * Decides which objects are searched for accessors, symbol keys and hidden or extra fields, which costs ten times
 * as much as hashing them. Of a large value, "some" is a share that moves on each time. (The walker also searches
 * the first objects of each new shape.)
 */
export class Auditor {
  /** The count of objects at which the next one is due. */
  nextCount = 0;
  private walkCount = 0;
  private alwaysCount = 0;
  private auditsAll = false;

  startWalk(scope: AuditScope, lastObjectCount: number): void {
    this.alwaysCount = lastObjectCount <= FEW_OBJECTS ? FEW_OBJECTS : 0;
    this.auditsAll = scope === "all" || (scope === "first" && this.walkCount === 0);
    this.walkCount++;
    this.nextCount = scope === "none" ? MAX_OBJECTS + 1 : 0;
  }

  audit(object: object, { kind }: StorageRule, count: number): void {
    if (count > MAX_OBJECTS) {
      throw new Refusal(
        object,
        `past the limit of ${MAX_OBJECTS} objects`,
        "Keep large data in typed arrays",
      );
    }
    const walksUntilDue = (this.walkCount - count) & (WALKS_PER_ROUND - 1);
    this.nextCount =
      count + (this.auditsAll || count < this.alwaysCount ? 1 : walksUntilDue || WALKS_PER_ROUND);
    if (kind === "record") return auditFields(object);
    const length = (object as { length?: number }).length ?? 0;
    const occasion = this.auditsAll ? "whenAllAre" : walksUntilDue === 0 ? "eachRound" : "always";
    const longest = LONGEST_ARRAY[kind === "array" ? occasion : "always"];
    if (kind !== "saved" && length <= longest) auditContainer(object);
  }
}

function refuseSymbolKeys(object: object): void {
  const symbols = Object.getOwnPropertySymbols(object);
  if (symbols.length === 0) return;
  throw new Refusal(object, `an object with the symbol key ${String(symbols[0])}`, "Use a string as the key");
}

/** Finds what listing an object's keys and reading their values does not show. */
export function auditFields(object: object): void {
  refuseSymbolKeys(object);
  for (const key of Object.getOwnPropertyNames(object)) auditField(object, key);
}

const WRITING_METHOD = /^(set|add|clear|delete|getOrInsert(Computed)?)$/;

/** For arrays, typed arrays, Map, Set and Date, which are stored by their contents alone. */
function auditContainer(container: object): void {
  refuseSymbolKeys(container);
  const isArray = Array.isArray(container);
  const hasIndexes = isArray || ArrayBuffer.isView(container);
  for (const key of Object.getOwnPropertyNames(container)) {
    if (isArray && key === "length") continue;
    if (!hasIndexes && isWriteGuard(container, key)) continue;
    if (hasIndexes && isArrayIndex(key)) auditField(container, key);
    else
      throw new Refusal(
        container,
        "an extra property of a collection",
        "Keep it in an object beside it",
        key,
      );
  }
}

/** Freezing does not stop `set` or `add`, so libraries such as immer also hide those behind ones that throw. */
function isWriteGuard(collection: object, key: string): boolean {
  const { value } = Object.getOwnPropertyDescriptor(collection, key)!;
  return Object.isFrozen(collection) && typeof value === "function" && WRITING_METHOD.test(key);
}

function auditField(object: object, key: string): void {
  const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
  if (!("value" in descriptor)) {
    throw new Refusal(
      object,
      "an accessor (a getter or setter)",
      "Store a value, or compute it in a function",
      key,
    );
  }
  if (!descriptor.enumerable)
    throw new Refusal(object, "a non-enumerable field", "Make it an ordinary field", key);
}
