import { isArrayIndex } from "../sparse.ts";
import { MAX_ENTRIES, MAX_HEAVY_OBJECTS } from "./format.ts";

/** What the codec met and cannot hold. It gets its path afterwards, so that walking pays nothing for paths. */
export class Refusal {
  /** The value itself, or with `key` the object that has it. */
  readonly culprit: unknown;
  readonly key: string | undefined;
  /** Completes "… is". */
  readonly what: string;
  /** A remedy that is particular to this case. */
  readonly advice: string;

  constructor(culprit: unknown, what: string, advice: string, key?: string) {
    this.culprit = culprit;
    this.what = what;
    this.advice = advice;
    this.key = key;
  }
}

export function checkSize(collection: object, entryCount: number): void {
  if (entryCount <= MAX_ENTRIES) return;
  throw new Refusal(
    collection,
    `past the limit of ${MAX_ENTRIES} entries`,
    "Keep large data in typed arrays",
  );
}

export function checkHeavyCount(object: object, count: number, things: string): void {
  if (count <= MAX_HEAVY_OBJECTS) return;
  throw new Refusal(object, `past the limit of ${MAX_HEAVY_OBJECTS} ${things}`, "Use fewer and larger ones");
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
export function auditContainer(container: object): void {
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
