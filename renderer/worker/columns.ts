// The columns of a table are the fields of all its rows. Each row is merged into a tree of the fields seen so
// far, which builds no path and so is quick enough for every row of a large list at every tick.

import { copiesWithPrivateFields, idOf, segmentOfKey } from "#internal";
import { appendSegment, childCount, childrenOf, kindOf, ROOT_PATH, type PathSegment } from "retick";

const MAX_COLUMNS = 128;
const MAX_DEPTH = 3;
/** An object in a row gives a column for each of its fields, unless it has more than this over all rows. */
const MAX_FLATTENED_FIELDS = 8;

export interface Column {
  /** The field's path within a row. */
  title: string;
  segments: PathSegment[];
}

interface Field {
  /** In some row it holds a value that is shown in one cell. */
  isCell: boolean;
  isPrivate?: boolean;
  /** By key, or by index where the rows are short arrays. */
  fields: Map<string | number, Field>;
}

const newField = (): Field => ({ isCell: false, fields: new Map() });

function mergeChild(parent: Field, key: string | number, value: unknown, depth: number): void {
  let field = parent.fields.get(key);
  if (!field) {
    // One past the limit, which tells that it was passed.
    if (parent.fields.size > (depth === 1 ? MAX_COLUMNS : MAX_FLATTENED_FIELDS)) return;
    parent.fields.set(key, (field = newField()));
  }
  if (field.fields.size > MAX_FLATTENED_FIELDS) return;
  // An object with an id is another entity, not a part of this one.
  const isPart = depth < MAX_DEPTH && kindOf(value) === "object" && idOf(value) === undefined;
  if (!isPart || mergeFields(field, value as object, depth) === 0) field.isCell = true;
}

function mergeFields(field: Field, record: object, depth: number): number {
  const keys = Object.keys(record);
  for (const key of keys) mergeChild(field, key, Reflect.get(record, key), depth + 1);
  if (copiesWithPrivateFields.has(record))
    for (const [key, child] of field.fields) child.isPrivate ||= String(key).startsWith("#");
  return keys.length;
}

function columnsOf({ isCell, fields }: Field, segments: PathSegment[]): Column[] {
  const own = { title: segments.reduce(appendSegment, ROOT_PATH), segments };
  if (segments.length > 0 && fields.size > MAX_FLATTENED_FIELDS) return [own];
  const inner = [...fields].flatMap(([key, field]) =>
    columnsOf(field, [
      ...segments,
      typeof key === "number"
        ? { kind: "index", index: key }
        : field.isPrivate
          ? { kind: "field", name: key, isPrivate: true }
          : segmentOfKey(key),
    ]),
  );
  return isCell ? [own, ...inner] : inner;
}

/** Gathers the fields of rows as columns. Small objects are flattened, so `pos` gives `pos.x` and `pos.y`. */
export class Columns {
  readonly #root = newField();

  add(row: unknown): void {
    const kind = kindOf(row);
    if (kind === "object") mergeFields(this.#root, row as object, 0);
    else if (kind === "array" && childCount(row) <= MAX_FLATTENED_FIELDS) {
      childrenOf(row).forEach(({ value }, index) => mergeChild(this.#root, index, value, 1));
    } else if (row !== null && row !== undefined) this.#root.isCell = true;
  }

  /** Rows that have no fields get one column, for the row itself. */
  list(): { columns: Column[]; hasMore: boolean } {
    const all = columnsOf(this.#root, []);
    return {
      columns: all.length > 0 ? all.slice(0, MAX_COLUMNS) : [{ title: ROOT_PATH, segments: [] }],
      hasMore: all.length > MAX_COLUMNS,
    };
  }
}
