// A dump is JSON, which has no classes, Maps, typed arrays or shared objects, and whose keys come in any order. To compare
// a state with a dump's, the state is first copied into the form that the dump gives each part: a Map becomes an object
// or a list of pairs, a BigInt a number or a string, and keys take the dump's order. The ordinary diff then finds only
// differences of value, at the dump's paths. The copy goes only where the dump has something, so a cycle ends too.
import { MAX_DUMP_DEPTH } from "./exact-json.ts";
import { type Binary, cellsOf } from "../../state/binary.ts";
import { defineField, SAVED_KEY } from "../../state/classes.ts";
import { elementsOf, entriesOf } from "../../state/collections.ts";
import { wideFixedText } from "../../state/describe.ts";
import { uniqueIdsOf } from "../../state/ids.ts";
import { exactDoubleOf, type Fields, isObject, isOpaqueMark, kindOf, typeNameOf } from "../../state/kinds.ts";
import type { ShownState } from "../../state/shown-state.ts";

/** So many significant digits tell any two 32-bit floats apart. */
const SINGLE_DIGITS = 9;

/** The text that a JSON writer puts in quotes for a value that JSON has no exact number for. */
function quotedFormOf(value: unknown): string | undefined {
  const kind = kindOf(value);
  if (kind === "fixed") return wideFixedText(value as object);
  if (kind === "date") return (value as Date).toJSON();
  return kind === "bigint" || (kind === "number" && !Number.isFinite(value)) ? String(value) : undefined;
}

/** Whether a 32-bit float prints as this number, with only the digits that it needs. */
function printsAs(single: number, dumped: unknown): boolean {
  if (typeof dumped !== "number" || !Object.is(Math.fround(dumped), single)) return false;
  return Number(dumped.toPrecision(SINGLE_DIGITS)) === dumped;
}

/** The same items, with those that the dump has in its order, and the others after them. */
function inOrderOf<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => unknown,
  names: readonly unknown[],
): readonly Item[] {
  if (names.some(isObject) || items.some((item) => isObject(nameOf(item)))) return items;
  const positions = new Map(names.map((name, position) => [String(name), position]));
  const positionOf = (item: Item): number => positions.get(String(nameOf(item))) ?? names.length;
  return items.toSorted((left, right) => positionOf(left) - positionOf(right));
}

function pairsOf(map: object): [key: unknown, value: unknown][] {
  const { keys, values } = entriesOf(map);
  return keys.map((key, index) => [key, values[index]]);
}

/** The elements that a value has where the dump has an array. */
function elementsLike(value: object, dumped: readonly unknown[]): readonly unknown[] | undefined {
  switch (kindOf(value)) {
    case "array":
      return elementsOf(value);
    case "set":
      return inOrderOf(elementsOf(value), (member) => member, dumped);
    case "map": {
      const keys = dumped.map((pair) => (Array.isArray(pair) ? (pair[0] as unknown) : pair));
      return inOrderOf(pairsOf(value), ([key]) => key, keys);
    }
    case "binary": {
      const cells = Array.from<unknown>(cellsOf(value as Binary));
      if (typeNameOf(value) !== "Float32Array") return cells;
      return cells.map((cell, index) => (printsAs(cell as number, dumped[index]) ? dumped[index] : cell));
    }
    default:
      return undefined;
  }
}

/** The fields that a value has where the dump has an object. */
function fieldsOf(value: object): Fields | undefined {
  const kind = kindOf(value);
  if (kind === "object" || kind === "table") return isOpaqueMark(value) ? undefined : (value as Fields);
  if (kind === "binary") return Object.fromEntries(Array.from<unknown>(cellsOf(value as Binary)).entries());
  const pairs = kind === "map" ? pairsOf(value) : undefined;
  if (!pairs || pairs.some(([key]) => isObject(key))) return undefined;
  const fields = Object.fromEntries(pairs.map(([key, child]) => [String(key), child]));
  // The keys 1 and "1" would become one.
  return Object.keys(fields).length === pairs.length ? fields : undefined;
}

class DumpForm {
  /** Whether any copy so far differs from the dump. */
  differs = false;
  /** Between two dumps only the order of keys and the type of a number are a matter of form. */
  private readonly isOfJavaScript: boolean;

  constructor(isOfJavaScript: boolean) {
    this.isOfJavaScript = isOfJavaScript;
  }

  /** A part that cannot take the dump's form stays as it is, and the diff reports it. */
  copy(value: unknown, dumped: unknown, depth: number): unknown {
    if (Object.is(value, dumped)) return value;
    if (this.isOfJavaScript && isObject(value) && Object.hasOwn(value, SAVED_KEY) && depth <= MAX_DUMP_DEPTH)
      return this.copy((value as Fields)[SAVED_KEY], dumped, depth + 1);
    const kind = kindOf(dumped);
    if (isObject(value) && depth <= MAX_DUMP_DEPTH) {
      const elements = Array.isArray(dumped) && elementsLike(value, dumped);
      if (elements) return this.copyElements(elements, dumped, depth + 1);
      const fields = kind === "object" && fieldsOf(value);
      if (fields) return this.copyFields(fields, dumped as Fields, depth + 1);
    }
    const copy = this.copySingle(value, dumped);
    this.differs ||= !Object.is(copy, dumped);
    return copy;
  }

  private copySingle(value: unknown, dumped: unknown): unknown {
    const [double, dumpedDouble] = [value, dumped].map((side) =>
      typeof side === "number" ? side : exactDoubleOf(side),
    );
    if (double !== undefined && Object.is(double, dumpedDouble)) return dumped;
    if (kindOf(value) === "fixed" && kindOf(dumped) === "fixed")
      return quotedFormOf(value) === quotedFormOf(dumped) ? dumped : value;
    if (this.isOfJavaScript) {
      const isWrittenSo =
        (value === undefined && dumped === null) ||
        // An integer type has no -0, and `JSON.stringify` writes it as 0.
        (value === 0 && Object.is(dumped, 0)) ||
        (typeof dumped === "string" && quotedFormOf(value) === dumped) ||
        // A double past 2^53 prints with zeros in place of its last digits.
        (typeof dumped === "bigint" && typeof value === "number" && String(value) === String(dumped));
      if (isWrittenSo) return dumped;
      if (typeof dumped === "number" && kindOf(value) === "date") return Number(value);
    }
    // With one type on both sides, the diff gives the difference and applies the tolerance.
    if (typeof dumped === "bigint" && Number.isInteger(value) && (value !== 0 || Object.is(value, 0)))
      return BigInt(value as number);
    return typeof dumped === "number" && typeof value === "bigint" ? (double ?? value) : value;
  }

  private copyElements(elements: readonly unknown[], dumped: readonly unknown[], depth: number): unknown[] {
    const [ours, theirs] = (isObject(dumped[0]) && uniqueIdsOf(elements, dumped)) || [];
    const positions = new Map(theirs?.ids.map((id, position) => [String(id), position]));
    this.differs ||= elements.length !== dumped.length;
    return Array.from(elements, (element, index) => {
      // An element with no partner still takes the form of a neighbour, since the diff may align it with any.
      const isMoved = ours && ours.ids[index] !== theirs?.ids[index];
      const position =
        (isMoved ? positions.get(String(ours.ids[index])) : undefined) ?? Math.min(index, dumped.length - 1);
      this.differs ||= position !== index;
      return this.copy(element, dumped[position], depth);
    });
  }

  private copyFields(fields: Fields, dumped: Fields, depth: number): Fields {
    const copy: Fields = {};
    for (const key of Object.keys(dumped)) {
      if (Object.hasOwn(fields, key)) defineField(copy, key, this.copy(fields[key], dumped[key], depth));
      else this.differs = true;
    }
    for (const key of Object.keys(fields)) {
      const value = fields[key];
      const isNoData = value === undefined || (isObject(value) && isOpaqueMark(value));
      if (Object.hasOwn(dumped, key) || isNoData) continue;
      defineField(copy, key, value);
      this.differs = true;
    }
    return copy;
  }
}

/** The data of two states of which at least one is from a dump, in one form, and whether it is the same. */
export function inOneForm(a: ShownState, b: ShownState): { a: unknown; b: unknown; isSame: boolean } {
  const [dumped, other] = a.isImported ? [a, b] : [b, a];
  const form = new DumpForm(!other.isImported);
  const copy = form.copy(other.data, dumped.data, 0);
  return { a: a.isImported ? a.data : copy, b: a.isImported ? copy : b.data, isSame: !form.differs };
}
