import { cellsOf, type Binary } from "../state/binary.ts";
import { elementsOf, entitiesOf, entriesOf, rowOf, type TableFields } from "../state/collections.ts";
import { previewOf } from "../state/describe.ts";
import { uniqueIdsOf } from "../state/ids.ts";
import type { Fields } from "../state/kinds.ts";
import { isPrimitive } from "../state/paths/children.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { HoleSkipper } from "../state/sparse.ts";
import { differInPlace, hasHoles } from "./align/in-place.ts";
import { compareAligned, compareAlignedEntries, describeMoves } from "./lists.ts";
import type { ChildComparer } from "./child-comparer.ts";
import type { Pair, SegmentKind } from "./pair-tree.ts";

type List = readonly unknown[];

/** Children that are matched by a key, a name or an id. */
interface Keyed {
  keys: List;
  values: List;
}

export function compareRecords(comparer: ChildComparer, pair: Pair): void {
  compareKeyed(comparer, pair, "field", fieldsOf(pair.a as Fields), fieldsOf(pair.b as Fields));
}

function fieldsOf(record: Fields): Keyed {
  return { keys: Object.keys(record), values: Object.values(record) };
}

export function compareArrays(comparer: ChildComparer, pair: Pair): void {
  const [a, b] = [elementsOf(pair.a), elementsOf(pair.b)];
  if (compareByIds(comparer, pair, a, b)) return;
  if (isReordering(a, b)) reportOrder(comparer, pair, a, b);
  else compareWithoutIds(comparer, pair, a, b);
}

export function compareSets(comparer: ChildComparer, pair: Pair): void {
  const [a, b] = [elementsOf(pair.a), elementsOf(pair.b)];
  if (a.every(isPrimitive) && b.every(isPrimitive)) {
    compareKeyed(comparer, pair, "has", { keys: a, values: a }, { keys: b, values: b });
  } else if (!compareByIds(comparer, pair, a, b)) compareWithoutIds(comparer, pair, a, b);
}

export function compareMaps(comparer: ChildComparer, pair: Pair): void {
  const [a, b] = [entriesOf(pair.a), entriesOf(pair.b)];
  if (a.keys.every(isPrimitive) && b.keys.every(isPrimitive))
    return compareKeyed(comparer, pair, "get", a, b);
  if (!comparer.byPosition) return compareAlignedEntries(comparer, pair, a, b);
  for (let index = 0; index < Math.max(a.keys.length, b.keys.length); index++) {
    comparer.compareChild(pair, "keys", index, index * 2, at(a.keys, index), at(b.keys, index));
    comparer.compareChild(pair, "values", index, index * 2 + 1, at(a.values, index), at(b.values, index));
  }
}

export function compareTables(comparer: ChildComparer, pair: Pair): void {
  const [a, b] = ([pair.a, pair.b] as TableFields[]).map((table) => {
    const keys = entitiesOf(table);
    return { keys, values: keys.map((entity) => rowOf(table, entity)) };
  });
  compareKeyed(comparer, pair, "get", a, b);
}

export function compareBinaries(comparer: ChildComparer, pair: Pair): void {
  const [a, b] = [cellsOf(pair.a as Binary), cellsOf(pair.b as Binary)];
  const commonLength = Math.min(a.length, b.length);
  comparer.equalPages.forEachRangeToCompare(a, b, commonLength, (start, end) => {
    for (let index = start; index < end; index++) {
      if (!Object.is(a[index], b[index]))
        comparer.compareChild(pair, "index", index, index, a[index], b[index]);
    }
  });
  for (let index = commonLength; index < Math.max(a.length, b.length); index++) {
    comparer.compareChild(pair, "index", index, index, a[index] ?? ABSENT, b[index] ?? ABSENT);
  }
}

function at(list: List, index: number): unknown {
  const element = list[index];
  return element !== undefined || index in list ? element : ABSENT;
}

function compareByIds(comparer: ChildComparer, pair: Pair, a: List, b: List): boolean {
  const [ofA, ofB] = uniqueIdsOf(a, b) ?? [];
  if (ofA)
    compareKeyed(
      comparer,
      pair,
      { idKey: ofA.key },
      { keys: ofA.ids, values: a },
      { keys: ofB.ids, values: b },
    );
  return ofA !== undefined;
}

function compareWithoutIds(comparer: ChildComparer, pair: Pair, a: List, b: List): void {
  // In an array with holes, an index is a key.
  if (comparer.byPosition || hasHoles(a) || hasHoles(b) || differInPlace(a, b))
    compareByPosition(comparer, pair, a, b);
  else compareAligned(comparer, pair, a, b);
}

function compareByPosition(comparer: ChildComparer, pair: Pair, a: List, b: List): void {
  const length = Math.max(a.length, b.length);
  let skippers: HoleSkipper[] | undefined;
  for (let index = 0; index < length; index++) {
    const elementOfA = at(a, index);
    const elementOfB = at(b, index);
    if (elementOfA !== ABSENT || elementOfB !== ABSENT) {
      comparer.compareChild(pair, "index", index, index, elementOfA, elementOfB);
    } else {
      skippers ??= [new HoleSkipper(a), new HoleSkipper(b)];
      const [nextOfA, nextOfB] = [skippers[0].next(index), skippers[1].next(index)];
      index = Math.min(nextOfA < a.length ? nextOfA : length, nextOfB < b.length ? nextOfB : length) - 1;
    }
  }
  // Holes at the end show in no element.
  const endsInHole = (list: List): boolean => list.length > 0 && !(list.length - 1 in list);
  if (a.length !== b.length && (endsInHole(a) || endsInHole(b))) {
    comparer.compareChild(pair, "field", "length", length, a.length, b.length);
  }
}

function compareKeyed(
  comparer: ChildComparer,
  pair: Pair,
  segmentKind: SegmentKind,
  a: Keyed,
  b: Keyed,
): void {
  let start = 0;
  for (; start < a.keys.length && start < b.keys.length && a.keys[start] === b.keys[start]; start++) {
    comparer.compareChild(pair, segmentKind, a.keys[start], start, a.values[start], b.values[start]);
  }
  if (start === a.keys.length && start === b.keys.length) return;

  const unmatchedOfB = new Map<unknown, number>();
  for (let index = start; index < b.keys.length; index++) unmatchedOfB.set(b.keys[index], index);
  let isInOrder = true;
  let lastMatch = -1;
  for (let index = start; index < a.keys.length; index++) {
    const key = a.keys[index];
    const match = unmatchedOfB.get(key);
    unmatchedOfB.delete(key);
    comparer.compareChild(
      pair,
      segmentKind,
      key,
      index,
      a.values[index],
      match === undefined ? ABSENT : b.values[match],
    );
    if (match === undefined) continue;
    isInOrder &&= match > lastMatch;
    lastMatch = match;
  }
  let position = a.keys.length;
  for (const [key, index] of unmatchedOfB)
    comparer.compareChild(pair, segmentKind, key, position++, ABSENT, b.values[index]);
  if (isInOrder) return;
  const commonOfB = b.keys.filter((key) => !unmatchedOfB.has(key));
  const common = new Set(commonOfB);
  reportOrder(
    comparer,
    pair,
    a.keys.filter((key) => common.has(key)),
    commonOfB,
    a.keys,
    b.keys,
  );
}

/** Distinct primitives are their own ids, as in a list of turns. */
function isReordering(a: List, b: List): boolean {
  if (a.length !== b.length) return false;
  let firstDifference = -1;
  for (let index = 0; index < a.length; index++) {
    if (!isPlainMember(a[index]) || !isPlainMember(b[index])) return false;
    if (firstDifference < 0 && !Object.is(a[index], b[index])) firstDifference = index;
  }
  if (firstDifference < 0 || !b.includes(a[firstDifference])) return false;
  const members = new Set(a);
  return members.size === a.length && b.every((element) => members.delete(element));
}

/** A Set cannot tell -0 from 0, nor a hole from undefined. */
function isPlainMember(value: unknown): boolean {
  return isPrimitive(value) && value !== undefined && !Object.is(value, -0);
}

/** `a` and `b` are the keys that both have, and the positions in the note count all keys. */
function reportOrder(comparer: ChildComparer, pair: Pair, a: List, b: List, allOfA = a, allOfB = b): void {
  const positions = new Map(allOfB.map((key, index) => [key, index]));
  const targets = allOfA.map((key) => positions.get(key) ?? -1);
  comparer.reportNote(
    pair,
    "order",
    describeMoves(targets, (index) => previewOf(allOfA[index])),
    a,
    b,
  );
}
