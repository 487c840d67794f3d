// The hash reads an object's keys and a collection's contents. That does not show accessors, symbol keys, non-enumerable
// fields or extra properties of a collection, which a snapshot loses. Looking for them costs ten times as much as
// hashing, so an audit of a large state covers a share of its objects, and another share in the next walk.
import { memoryOf, type Binary } from "../binary.ts";
import { isArrayIndex } from "../sparse.ts";
import { findExtraKey, LISTS_ONLY_EXTRA_KEYS, type IndexedList } from "./extra-keys.ts";
import { MAX_OBJECTS } from "./format.ts";
import type { HiddenMembers } from "./hidden-members.ts";
import type { ObjectNumbers } from "./object-numbers.ts";
import { overLimit, USE_TYPED_ARRAYS } from "./refusal.ts";
import type { StorageRule, TypeTable } from "./type-table.ts";

/** A value of up to this many objects is audited whole each time. */
const FEW_OBJECTS = 48;
/** In this many walks, each object has its turn once. */
const WALKS_PER_ROUND = 128;
/** A walk audits one displaced object for each this many objects. */
const OBJECTS_PER_DISPLACED = 256;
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
  private readonly found: HiddenMembers;
  private walkCount = 0;
  private alwaysCount = 0;
  private isFull = false;
  private elementsLeft = 0;

  constructor(found: HiddenMembers) {
    this.found = found;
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
    if (kind === "record") return this.auditFields(object);
    if (kind === "saved" || kind === "value") return;

    const occasion = this.isFull ? "inFullAudit" : walksUntilTurn === 0 ? "inItsTurn" : "always";
    const length = hasIndexes(object) && !hasOwnLength(object) ? object.length : 0;
    const isListed = length <= LONGEST_LISTED[kind === "array" ? occasion : "always"];
    if (isListed) this.auditContainer(object);
    // A fault in a game's code mostly shows in its first ticks, so the first round looks each time.
    if (occasion === "always" && this.walkCount > WALKS_PER_ROUND) return;
    if (!isListed) this.auditLongList(object as IndexedList);
    if (kind === "binary" && memoryOf(object as Binary) !== object)
      this.auditContainer(memoryOf(object as Binary), object);
  }

  /** An accessor changes the hash, so a few objects that may be new do not wait for their turn. */
  auditDisplaced({ displaced, count }: ObjectNumbers, types: TypeTable): void {
    if (this.isFull || count <= this.alwaysCount) return;
    for (let index = 0; index < displaced.length && index * OBJECTS_PER_DISPLACED < count; index++)
      if (types.ruleOf(displaced[index]).kind === "record") this.auditFields(displaced[index]);
  }

  /** Finds what listing an object's keys and reading their values does not show. */
  auditFields(object: object): void {
    this.auditSymbolKeys(object);
    for (const key of Object.getOwnPropertyNames(object)) {
      const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
      if (!("value" in descriptor)) {
        this.found.add(object, "accessor", key);
        if (descriptor.enumerable) this.found.addAccessorShape(Object.keys(object));
      } else if (!descriptor.enumerable) this.found.add(object, "non-enumerable", key);
    }
  }

  private auditSymbolKeys(owner: object, holder = owner): void {
    for (const key of Object.getOwnPropertySymbols(owner)) this.found.add(holder, "symbol-key", key, owner);
  }

  /** For the built-in objects that are stored by their contents alone. A view's buffer has no path, so the view is named. */
  private auditContainer(container: object, holder = container): void {
    this.auditSymbolKeys(container, holder);
    const isList = hasIndexes(container);
    for (const key of Object.getOwnPropertyNames(container)) {
      if (isList && isArrayIndex(key)) continue;
      if (Array.isArray(container) ? key !== "length" : !isWriteGuard(container, key))
        this.found.add(holder, "extra-property", key, container);
    }
  }

  private auditLongList(list: IndexedList): void {
    this.auditSymbolKeys(list);
    if (!LISTS_ONLY_EXTRA_KEYS) {
      if (list.length > this.elementsLeft) return;
      this.elementsLeft -= list.length;
    }
    const key = findExtraKey(list);
    if (key !== undefined) this.found.add(list, "extra-property", key ?? undefined);
  }
}

function hasIndexes(object: object): object is IndexedList {
  return Array.isArray(object) || (ArrayBuffer.isView(object) && "BYTES_PER_ELEMENT" in object);
}

/** An extra property of that name hides the real length. */
function hasOwnLength(list: IndexedList): boolean {
  return !Array.isArray(list) && Object.hasOwn(list, "length");
}

const WRITING_METHOD = /^(set|add|clear|delete|getOrInsert(Computed)?)$/;

/** Freezing does not stop `set` or `add`, so libraries such as immer also hide those behind ones that throw. */
function isWriteGuard(collection: object, key: string): boolean {
  const { value } = Object.getOwnPropertyDescriptor(collection, key)!;
  return Object.isFrozen(collection) && typeof value === "function" && WRITING_METHOD.test(key);
}
