import { coreTypeOf } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { type Fixed, highWord, lowWord } from "../math/fixed/representation.ts";

/** What has one order on every engine. An array compares element by element, so later ones break ties. */
export type SortKey = boolean | number | Fixed | bigint | string | readonly SortKey[];

/** Gives an item's key. `descending` makes one that sorts the other way. */
export type SortField<T> = ((item: T) => SortKey) | { readonly descending: (item: T) => SortKey };

// Keys of different kinds sort in this order.
const BOOLEAN = 0;
const NUMERIC = 1;
const BIGINT = 2;
const TEXT = 3;
const LIST = 4;

function kindOf(key: unknown): number {
  if (typeof key === "number" && !Number.isNaN(key)) return NUMERIC;
  if (typeof key === "string") return TEXT;
  if (typeof key === "bigint") return BIGINT;
  if (typeof key === "boolean") return BOOLEAN;
  if (Array.isArray(key)) return LIST;
  const isObject = typeof key === "object" && key !== null;
  if (isObject && coreTypeOf(key) === "Fixed") return NUMERIC;
  throw new RetickError(
    "misuse",
    `Cannot order by ${isObject || typeof key === "function" ? "an object" : String(key)}. ` +
      "Use a number other than NaN, a Fixed, a bigint, a string, a boolean or an array of those.",
  );
}

function compareLists(a: readonly SortKey[], b: readonly SortKey[]): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    const order = compareKeys(a[at], b[at]);
    if (order !== 0) return order;
  }
  return Math.sign(a.length - b.length);
}

/** -1, 0 or 1. Text goes by UTF-16 code units, never by locale. Throws on a key that has no order. */
export function compareKeys(a: SortKey, b: SortKey): number {
  const kind = kindOf(a);
  const otherKind = kindOf(b);
  if (kind !== otherKind) return Math.sign(kind - otherKind);
  if (kind === LIST) return compareLists(a as SortKey[], b as SortKey[]);
  if (typeof a !== "object" && typeof b !== "object") return a < b ? -1 : a > b ? 1 : 0;
  const wholeGap = highWord(a as Fixed) - highWord(b as Fixed);
  return Math.sign(wholeGap || lowWord(a as Fixed) - lowWord(b as Fixed));
}

/** A checked copy for a collection to keep: the caller cannot change it, and -0 becomes 0. */
export function ownKey<K extends SortKey>(key: K): K {
  if (kindOf(key) === LIST) return Array.from(key as SortKey[], ownKey) as SortKey as K;
  return key === 0 ? (0 as K) : key;
}

export function descending<T>(keyOf: (item: T) => SortKey): SortField<T> {
  return { descending: keyOf };
}

/** A comparator that goes by the first field, and breaks its ties by the following ones. */
export function compareBy<T>(...fields: SortField<T>[]): (a: T, b: T) => number {
  return (a, b) => {
    for (const field of fields) {
      const order =
        typeof field === "function"
          ? compareKeys(field(a), field(b))
          : compareKeys(field.descending(b), field.descending(a));
      if (order !== 0) return order;
    }
    return 0;
  };
}

/** Sorts in place and returns the array. Items that tie on every field keep their order, so end with an id. */
export function sortBy<T>(items: T[], ...fields: SortField<NoInfer<T>>[]): T[] {
  return items.sort(compareBy(...fields));
}

/** Sorts in place, so that the order of arrival cannot matter. Throws if two ids are equal, since then it would. */
export function sortById<T extends { readonly id: SortKey }>(items: T[]): T[] {
  items.sort((a, b) => compareKeys(a.id, b.id));
  for (let at = 1; at < items.length; at++) {
    if (compareKeys(items[at - 1].id, items[at].id) !== 0) continue;
    throw new RetickError(
      "misuse",
      `Two items have the id ${String(items[at].id)}, so their order would depend on which came first. ` +
        "Make the ids unique, or use sortBy with a further field.",
    );
  }
  return items;
}
