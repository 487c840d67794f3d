import type { Cells } from "./binary.ts";
import { defineField } from "./classes.ts";
import type { Fields } from "./kinds.ts";

// Native collections and sim-core's own, read in one way. Only fields are used, never methods of sim-core's
// classes, so a placeholder reads the same. Each function takes a value of the kind that `kindOf` gave.

export interface TableFields {
  entities: Cells;
  columns: Record<string, Cells>;
}

const VACANT = 0xffff_ffff;
const ENTITY_INDEX_MASK = 0xff_ffff;

/** The elements of an array or a set. */
export function elementsOf(collection: object): readonly unknown[] {
  if (Array.isArray(collection)) return collection;
  const { items, length } = collection as { items?: unknown[]; length?: number };
  if (items === undefined) return [...(collection as Set<unknown>)];
  return length === undefined ? items : items.slice(0, length);
}

export function entriesOf(map: object): { keys: readonly unknown[]; values: readonly unknown[] } {
  const { keyList, valueList } = map as { keyList?: unknown[]; valueList: unknown[] };
  if (keyList !== undefined) return { keys: keyList, values: valueList };
  return {
    keys: [...(map as Map<unknown, unknown>).keys()],
    values: [...(map as Map<unknown, unknown>).values()],
  };
}

/** The length of an array, or the size of a map, a set or a table. */
export function sizeOf(collection: object): number {
  const { length, size, keyList, items } = collection as Fields;
  const count = length ?? ((keyList ?? items) as unknown[] | undefined)?.length ?? size;
  return typeof count === "number" ? count : 0;
}

export const slotOfEntity = (entity: number): number => entity & ENTITY_INDEX_MASK;

export function entitiesOf({ entities }: TableFields): number[] {
  const present: number[] = [];
  for (let slot = 0; slot < entities.length; slot++) {
    const entity = entities[slot];
    if (typeof entity === "number" && entity !== VACANT && slotOfEntity(entity) === slot)
      present.push(entity);
  }
  return present;
}

/** A copy of an entity's cells, by column. */
export function rowOf({ entities, columns }: TableFields, entity: unknown): Fields | undefined {
  if (typeof entity !== "number" || entity === VACANT) return undefined;
  const slot = slotOfEntity(entity);
  if (entities[slot] !== entity) return undefined;
  const row: Fields = {};
  for (const name of Object.keys(columns)) defineField(row, name, columns[name][slot]);
  return row;
}
