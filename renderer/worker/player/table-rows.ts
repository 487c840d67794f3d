import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  kindOf,
  numericValueOf,
  parsePath,
  ROOT_PATH,
  type Child,
  type PathSegment,
} from "retick";
import { ancestorsOf } from "../../protocol/paths.ts";
import { startOf } from "../../protocol/rows.ts";
import type { TablePage, TableQuery, TableSort } from "../../protocol/table.ts";
import { Columns, type Column } from "../columns.ts";
import { cellPageOf } from "./cell-lines.ts";
import { labelOf, readSegments, valueText, walk } from "../values.ts";

const ROWS_PER_BATCH = 1024;
const CELL_TEXT_LENGTH = 40;
const MAX_CANDIDATE_NODES = 2000;
/** An object with fewer records in it is more likely a struct than a collection by key. */
const LEAST_KEYED_ROWS = 5;

const isTypedArray = (value: unknown): boolean => kindOf(value) === "binary";

function isCollection(value: unknown): boolean {
  const kind = kindOf(value);
  const children = childrenOf(value, 0, LEAST_KEYED_ROWS);
  const holdsRecords = children.length > 0 && children.every((child) => kindOf(child.value) === "object");
  return holdsRecords && (kind !== "object" || children.length === LEAST_KEYED_ROWS);
}

/** The largest first, and typed arrays after the lists of objects. */
function findCollections(data: unknown): string[] {
  const found = isCollection(data) && kindOf(data) !== "object" ? [{ path: ROOT_PATH, value: data }] : [];
  let nodeCount = 0;
  for (const node of found.length > 0
    ? []
    : walk(data, ({ value }) => kindOf(value) === "object" && !isCollection(value))) {
    if (++nodeCount > MAX_CANDIDATE_NODES) break;
    if (isCollection(node.value) || isTypedArray(node.value)) found.push(node);
  }
  return found
    .sort(
      (left, right) =>
        Number(isTypedArray(left.value)) - Number(isTypedArray(right.value)) ||
        childCount(right.value) - childCount(left.value),
    )
    .map(({ path }) => path);
}

/** Undefined for what has no place in an order: an absent field, null and NaN. */
type SortKey = number | bigint | string | undefined;

/** It puts "unit 9" before "unit 10". */
const compareTexts = new Intl.Collator("en", { numeric: true }).compare;

function sortKeyOf(value: unknown): SortKey {
  if (value === ABSENT || value === null || value === undefined) return undefined;
  if (typeof value === "string" || typeof value === "bigint") return value;
  const number = numericValueOf(value);
  if (number === undefined) return valueText(value).text;
  return Number.isNaN(number) ? undefined : number;
}

function labelValueOf(segment: PathSegment): unknown {
  if ("id" in segment) return segment.id;
  if ("key" in segment) return segment.key;
  return "index" in segment ? segment.index : labelOf(segment);
}

/** Numbers come before texts. Rows without a key go last in both directions, and ties keep the list's order. */
function sortedPositions(keys: SortKey[], descending: boolean): number[] {
  const ascending = (a: NonNullable<SortKey>, b: NonNullable<SortKey>): number => {
    if (typeof a === "string") return typeof b === "string" ? compareTexts(a, b) : 1;
    return typeof b === "string" ? -1 : Number(a > b) - Number(a < b);
  };
  return [...keys.keys()].sort((left, right) => {
    const [a, b] = [keys[left], keys[right]];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return descending ? ascending(b, a) : ascending(a, b);
  });
}

function* rowsOf(list: unknown, count = childCount(list)): Generator<Child> {
  for (let start = 0; start < count; start += ROWS_PER_BATCH) {
    yield* childrenOf(list, start, Math.min(ROWS_PER_BATCH, count - start));
  }
}

function labelTitleOf(list: unknown): TablePage["labelTitle"] {
  const segment = childrenOf(list, 0, 1).at(0)?.segment;
  if (segment?.kind === "id") return segment.key ?? "id";
  if (kindOf(list) === "table") return "id";
  return segment?.kind === "get" || kindOf(list) === "object" ? "key" : "#";
}

/** One list, with what is found once for all its pages. */
class Table {
  readonly path: string | undefined;
  readonly #list: unknown;
  readonly #columns: Column[];
  readonly #hasMoreColumns: boolean;
  #sorted: { key: string; positions: number[] } | undefined;

  constructor(path: string | undefined, list: unknown) {
    this.path = path;
    this.#list = list;
    const found = new Columns();
    // All rows of a typed array or an entity table have the same fields.
    const isUniform = ["binary", "table"].includes(kindOf(list));
    for (const { value } of rowsOf(list, isUniform ? 1 : undefined)) found.add(value);
    const { columns, hasMore } = found.list();
    const hasIdLabels = childrenOf(list, 0, 1).at(0)?.segment.kind === "id";
    this.#columns =
      hasIdLabels && columns.length > 1
        ? columns.filter(({ title }) => title !== labelTitleOf(list))
        : columns;
    this.#hasMoreColumns = hasMore;
  }

  page({ sort, window }: TableQuery): Omit<TablePage, "candidates" | "cells"> {
    const list = this.#list;
    const total = childCount(list);
    const start = startOf(window, total);
    const order = sort && this.#orderBy(sort);
    const children = order
      ? order.slice(start, start + window.count).flatMap((position) => childrenOf(list, position, 1))
      : childrenOf(list, start, window.count);
    const rows = children.map(({ segment, value }) => {
      const path = appendSegment(this.path ?? ROOT_PATH, segment);
      const cells = this.#columns.map(({ segments }) => {
        const cell = readSegments(value, segments);
        return cell === ABSENT
          ? undefined
          : { ...valueText(cell, CELL_TEXT_LENGTH), path: segments.reduce(appendSegment, path) };
      });
      return { path, label: labelOf(segment), cells };
    });
    return {
      path: this.path,
      isAbsent: list === ABSENT,
      isTypedArray: isTypedArray(list),
      labelTitle: labelTitleOf(list),
      columns: this.#columns.map(({ title }) => title),
      hasMoreColumns: this.#hasMoreColumns,
      total,
      start,
      rows,
    };
  }

  /** Undefined where no row has the column at this tick. */
  #orderBy(sort: TableSort): number[] | undefined {
    const column = this.#columns.find(({ title }) => title === sort.column);
    if (!column && sort.column !== undefined) return undefined;
    const key = JSON.stringify(sort);
    if (this.#sorted?.key !== key) {
      const keys = Array.from(rowsOf(this.#list), ({ segment, value }) =>
        sortKeyOf(column ? readSegments(value, column.segments) : labelValueOf(segment)),
      );
      this.#sorted = { key, positions: sortedPositions(keys, sort.descending) };
    }
    return this.#sorted.positions;
  }
}

/** The rows of one tick's tables. */
export class TableRows {
  readonly #data: unknown;
  readonly #before: unknown;
  readonly #candidates: string[];
  #table: Table | undefined;

  /** `before` is the state a tick earlier, where that is known. */
  constructor(data: unknown, before?: unknown) {
    this.#data = data;
    this.#before = before;
    this.#candidates = findCollections(data);
  }

  page(query: TableQuery): TablePage {
    const path = query.path ?? this.#listAround(query.around) ?? this.#candidates.at(0);
    if (!this.#table || this.#table.path !== path) {
      this.#table = new Table(path, path === undefined ? ABSENT : this.#read(path));
    }
    const { cellsInLine, window } = query;
    const list = path === undefined ? ABSENT : this.#read(path);
    if (!cellsInLine || !isTypedArray(list))
      return { ...this.#table.page(query), candidates: this.#candidates };
    return {
      ...this.#table.page({ window: { start: 0, count: 0 } }),
      candidates: this.#candidates,
      cells: cellPageOf(list, readSegments(this.#before, parsePath(path!)), cellsInLine, window),
    };
  }

  #read(path: string): unknown {
    return readSegments(this.#data, parsePath(path));
  }

  /** The list at a path, or else the innermost one that holds it. */
  #listAround(path: string | undefined): string | undefined {
    if (path === undefined) return undefined;
    const isList = (value: unknown): boolean =>
      isCollection(value) || ["array", "map", "set", "table", "binary"].includes(kindOf(value));
    return [...ancestorsOf(path), path].findLast((outer) => isList(this.#read(outer)));
  }
}
