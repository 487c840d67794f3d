// The hash reads an object's keys and a collection's contents. It does not see accessors, symbol keys, non-enumerable
// fields or extra properties of a collection, so a state must not have them. Looking for them costs ten times as much
// as hashing, so an audit of a large state covers a share of its objects, and another share in the next walk.
import { memoryOf, type Binary } from "../binary.ts";
import { isArrayIndex } from "../sparse.ts";
import { findExtraKey, LISTS_ONLY_EXTRA_KEYS, type IndexedList } from "./extra-keys.ts";
import { MAX_OBJECTS } from "./format.ts";
import { overLimit, Refusal, USE_TYPED_ARRAYS } from "./refusal.ts";
import type { StorageRule } from "./type-table.ts";

/** A value of up to this many objects is audited whole each time. */
const FEW_OBJECTS = 48;
/** In this many walks, each object has its turn once. */
const WALKS_PER_ROUND = 128;
/** The longest array whose keys are all listed, which makes a string of each index. */
const LONGEST_LISTED = { always: 16, inItsTurn: 1024, inFullAudit: 1 << 16 };
/** Where looking for extra keys reads each element: how many a walk may read. */
const ELEMENT_BUDGET = { sampled: 1 << 14, full: 1 << 24 };

/** "first" is all on the first walk, and some on later ones. */
export type AuditScope = "all" | "first" | "some" | "none";

/** Decides which objects of a walk are audited. The walker also audits the first objects of each new shape. */
export class Auditor {
  /** The count of objects at which the next audit is due. */
  nextCount = 0;
  private readonly skipsHiddenState: boolean;
  private walkCount = 0;
  private alwaysCount = 0;
  private isFull = false;
  private elementsLeft = 0;

  constructor(skipsHiddenState: boolean) {
    this.skipsHiddenState = skipsHiddenState;
  }

  startWalk(scope: AuditScope, lastObjectCount: number): void {
    this.alwaysCount = lastObjectCount <= FEW_OBJECTS ? FEW_OBJECTS : 0;
    this.isFull = scope === "all" || (scope === "first" && this.walkCount === 0);
    this.elementsLeft = this.isFull ? ELEMENT_BUDGET.full : ELEMENT_BUDGET.sampled;
    this.walkCount++;
    this.nextCount = scope === "none" ? MAX_OBJECTS + 1 : 0;
  }

  audit(object: object, { kind }: StorageRule, count: number): void {
    if (count > MAX_OBJECTS) throw overLimit(object, MAX_OBJECTS, "objects", USE_TYPED_ARRAYS);
    const walksUntilTurn = (this.walkCount - count) & (WALKS_PER_ROUND - 1);
    this.nextCount =
      count + (this.isFull || count < this.alwaysCount ? 1 : walksUntilTurn || WALKS_PER_ROUND);
    if (kind === "record") return auditFields(object);
    if (kind === "saved") return;

    const occasion = this.isFull ? "inFullAudit" : walksUntilTurn === 0 ? "inItsTurn" : "always";
    const length = hasIndexes(object) && !hasOwnLength(object) ? object.length : 0;
    const isListed = length <= LONGEST_LISTED[kind === "array" ? occasion : "always"];
    if (isListed) auditContainer(object);
    // A fault in a game's code mostly shows in its first ticks, so the first round looks each time.
    if (this.skipsHiddenState || (occasion === "always" && this.walkCount > WALKS_PER_ROUND)) return;
    if (!isListed) this.auditLongList(object as IndexedList);
    if (kind === "binary" && memoryOf(object as Binary) !== object)
      auditContainer(memoryOf(object as Binary), object);
  }

  private auditLongList(list: IndexedList): void {
    refuseSymbolKeys(list);
    if (!LISTS_ONLY_EXTRA_KEYS) {
      if (list.length > this.elementsLeft) return;
      this.elementsLeft -= list.length;
    }
    const key = findExtraKey(list);
    if (key === null) throw new Refusal(list, "a collection with an extra property", KEEP_BESIDE);
    if (key !== undefined) throw new Refusal(list, EXTRA_PROPERTY, KEEP_BESIDE, key);
  }
}

function hasIndexes(object: object): object is IndexedList {
  return Array.isArray(object) || (ArrayBuffer.isView(object) && "BYTES_PER_ELEMENT" in object);
}

/** An extra property of that name hides the real length. */
function hasOwnLength(list: IndexedList): boolean {
  return !Array.isArray(list) && Object.hasOwn(list, "length");
}

function refuseSymbolKeys(object: object, holder = object): void {
  const symbols = Object.getOwnPropertySymbols(object);
  if (symbols.length === 0) return;
  throw new Refusal(holder, `an object with the symbol key ${String(symbols[0])}`, "Use a string as the key");
}

/** Finds what listing an object's keys and reading their values does not show. */
export function auditFields(object: object): void {
  refuseSymbolKeys(object);
  for (const key of Object.getOwnPropertyNames(object)) auditField(object, key);
}

const EXTRA_PROPERTY = "an extra property of a collection";
const KEEP_BESIDE = "Keep it in an object beside it";
const WRITING_METHOD = /^(set|add|clear|delete|getOrInsert(Computed)?)$/;

/** For the built-in objects that are stored by their contents alone. A view's buffer has no path, so the view is named. */
function auditContainer(container: object, view?: object): void {
  refuseSymbolKeys(container, view);
  const isList = hasIndexes(container);
  const isArray = Array.isArray(container);
  for (const key of Object.getOwnPropertyNames(container)) {
    if (isList && isArrayIndex(key)) {
      if (isArray) auditField(container, key);
    } else if (view)
      throw new Refusal(view, `a view of a buffer with the extra property ${key}`, KEEP_BESIDE);
    else if (isArray ? key !== "length" : !isWriteGuard(container, key))
      throw new Refusal(container, EXTRA_PROPERTY, KEEP_BESIDE, key);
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
