// Two configs or inputs often differ in many fields, of which one matters. The difference is split a level at a time,
// and at each level experiments drop the fields that the outcome does not need.
import { diffArrays } from "diff";
import { coreTypeOf } from "../../core-type.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { ABSENT, formatSegment, type PathSegment } from "../../state/index.ts";
import { isObject, storedKindOf } from "../../state/kinds.ts";
import { type Primitive, segmentOfKey } from "../../state/paths/segments.ts";
import { textOf } from "../shown.ts";
import { findNeeded } from "./experiment.ts";
import { isSameData } from "./factors.ts";
import type { Side } from "./side.ts";
import { describeDifference } from "./wording.ts";

const MAX_DEPTH = 12;
const MAX_TRIES = 80;
const MAX_FIELDS_NAMED = 3;

/** A place in two values. Either may be `ABSENT`. */
export interface Field {
  segments: PathSegment[];
  own: unknown;
  other: unknown;
  /** Once it has been split: all its fields, and how to make a value like it of theirs. */
  parts?: { fields: Field[]; join(values: unknown[]): unknown };
}

export interface NeededFields {
  fields: readonly Field[];
  /** The own value with these fields of the other. */
  value: unknown;
  /** False where the tries ran out, so that some of the fields may not matter. */
  isMinimal: boolean;
}

type Entry = [PathSegment, own: unknown, other: unknown];

/** Lists of two lengths are aligned, so that an item which one lacks does not make all later ones differ. */
function listEntries(own: unknown[], other: unknown[]): Entry[] {
  const at = (index: number): PathSegment => ({ kind: "index", index });
  if (own.length === other.length) return own.map((item, index) => [at(index), item, other[index]]);
  const [ownKeys, otherKeys] = [own, other].map((list) => list.map((item) => encodeInert(item).join()));
  let [ownIndex, otherIndex] = [0, 0];
  return diffArrays(ownKeys, otherKeys).flatMap(({ added, removed, value }) =>
    value.map((): Entry => [
      at(added ? otherIndex : ownIndex),
      added ? ABSENT : own[ownIndex++],
      removed ? ABSENT : other[otherIndex++],
    ]),
  );
}

function split({ segments, own, other }: Field): Field["parts"] {
  if (!isObject(own) || !isObject(other) || storedKindOf(own) !== storedKindOf(other)) return undefined;
  // The fields of sim-core's own types only make sense together.
  if (coreTypeOf(own) ?? coreTypeOf(other)) return undefined;
  const fieldsOf = (entries: Entry[]): Field[] =>
    entries.map(([segment, own, other]) => ({ segments: [...segments, segment], own, other }));
  const byKey = <Key>(
    [ofOwn, ofOther]: Map<Key, unknown>[],
    segmentOf: (key: Key) => PathSegment,
    make: (entries: [Key, unknown][]) => unknown,
  ): Field["parts"] => {
    const keys = [...new Set([...ofOwn.keys(), ...ofOther.keys()])];
    if (keys.some(isObject)) return undefined;
    const read = (map: Map<Key, unknown>, key: Key): unknown => (map.has(key) ? map.get(key) : ABSENT);
    return {
      fields: fieldsOf(keys.map((key) => [segmentOf(key), read(ofOwn, key), read(ofOther, key)])),
      join: (values) => make(keys.flatMap((key, at) => (values[at] === ABSENT ? [] : [[key, values[at]]]))),
    };
  };
  switch (storedKindOf(own)) {
    case "array":
      return {
        fields: fieldsOf(listEntries([...(own as unknown[])], [...(other as unknown[])])),
        join: (values) => values.filter((value) => value !== ABSENT),
      };
    case "map":
      return byKey(
        [own, other] as Map<Primitive, unknown>[],
        (key) => ({ kind: "get", key }),
        (entries) => new Map(entries),
      );
    case "set":
      return byKey(
        ([own, other] as Set<Primitive>[]).map((set) => new Map([...set].map((key) => [key, true]))),
        (key) => ({ kind: "has", key }),
        (entries) => new Set(entries.map(([key]) => key)),
      );
    case "object":
      return byKey(
        [own, other].map((object) => new Map(Object.entries(object))),
        segmentOfKey,
        (entries) => Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(own)),
      );
    default:
      return undefined;
  }
}

const differs = ({ own, other }: Field): boolean =>
  own === ABSENT || other === ABSENT || !isSameData(own, other);

function valueWith(field: Field, taken: ReadonlySet<Field>): unknown {
  if (taken.has(field)) return field.other;
  return field.parts ? field.parts.join(field.parts.fields.map((part) => valueWith(part, taken))) : field.own;
}

/** The fields of `other` that `own` needs for `suffices` to hold. It must hold for all of `other`, and not for `own`. */
export async function findNeededFields(
  own: unknown,
  other: unknown,
  suffices: (value: unknown) => Promise<boolean>,
): Promise<NeededFields> {
  const root: Field = { segments: [], own, other };
  const valueOf = (fields: readonly Field[]): unknown => valueWith(root, new Set(fields));
  const budget = { tries: MAX_TRIES };
  let fields: readonly Field[] = [root];
  for (let depth = 0; depth < MAX_DEPTH && budget.tries > 0; depth++) {
    const before = valueOf(fields);
    const finer = fields.flatMap((field) => {
      const parts = (field.parts = split(field))?.fields.filter(differs);
      return parts?.length ? parts : field;
    });
    if (finer.every((field) => fields.includes(field))) break;
    // What splitting loses, such as the order of keys, may be the very thing that matters.
    if (!isSameData(before, valueOf(finer)) && !(await suffices(valueOf(finer)))) break;
    fields = await findNeeded(finer, (some) => suffices(valueOf(some)), budget);
  }
  return { fields, value: valueOf(fields), isMinimal: budget.tries > 0 };
}

export const pathOf = (rootName: string, { segments }: Field): string =>
  rootName + segments.map(formatSegment).join("");

/** Such as "config.speed is 1 in A and 2 in B". */
export function describeFields(rootName: string, fields: readonly Field[], own: Side, other: Side): string {
  const sides = own.label === "a" ? ([own, other] as const) : ([other, own] as const);
  const texts = fields.slice(0, MAX_FIELDS_NAMED).map((field) => {
    const path = pathOf(rootName, field);
    const [a, b] = own.label === "a" ? [field.own, field.other] : [field.other, field.own];
    if (a !== ABSENT && b !== ABSENT) return describeDifference(path, a, b, sides);
    return `${path} is ${textOf(a)} in ${sides[0].name} and ${textOf(b)} in ${sides[1].name}`;
  });
  const moreCount = fields.length - texts.length;
  return [...texts, ...(moreCount > 0 ? [`and ${moreCount} more`] : [])].join("; ");
}

/** What was shown of the differences that are not named. */
export function describeOthers(
  rootName: string,
  other: unknown,
  { value, isMinimal }: NeededFields,
): string[] {
  if (!isMinimal)
    return [
      "The search reached its limit before testing every field, so some of those listed may not matter.",
    ];
  return isSameData(value, other)
    ? []
    : [`The other differences in the ${rootName} do not change that tick.`];
}
