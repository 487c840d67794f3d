import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  kindOf,
  numericValueOf,
  parsePath,
  ROOT_PATH,
  type PathSegment,
} from "retick";
import { ancestorsOf } from "../../protocol/paths.ts";
import type { TablePage, TableQuery, TableSort } from "../../protocol/views.ts";
import { addColumns, labelOf, readSegments, valueText, walk, type Columns } from "../values.ts";

const SAMPLED_ROWS = 64;
const MAX_CANDIDATE_NODES = 2000;
/** An object with fewer records in it is more likely a struct than a collection by key. */
const LEAST_KEYED_ROWS = 5;

function isCollection(value: unknown): boolean {
  const kind = kindOf(value);
  const children = childrenOf(value, 0, LEAST_KEYED_ROWS);
  const holdsRecords = children.length > 0 && children.every((child) => kindOf(child.value) === "object");
  return holdsRecords && (kind !== "object" || children.length === LEAST_KEYED_ROWS);
}

/** The largest first. */
function findCollections(data: unknown): string[] {
  const found = isCollection(data) && kindOf(data) !== "object" ? [{ path: ROOT_PATH, value: data }] : [];
  let nodeCount = 0;
  for (const node of found.length > 0
    ? []
    : walk(data, ({ value }) => kindOf(value) === "object" && !isCollection(value))) {
    if (++nodeCount > MAX_CANDIDATE_NODES) break;
    if (isCollection(node.value)) found.push(node);
  }
  return found
    .sort((left, right) => childCount(right.value) - childCount(left.value))
    .map(({ path }) => path);
}

/** Numbers come first, then texts; rows without the field go last either way. */
function sortedPositions(collection: unknown, segments: PathSegment[], descending: boolean): number[] {
  const keys = childrenOf(collection).map((child) => {
    const value = readSegments(child.value, segments);
    const number = numericValueOf(value);
    if (value === ABSENT) return undefined;
    return number === undefined || Number.isNaN(number) ? valueText(value).text : number;
  });
  const compare = (a: string | number | undefined, b: string | number | undefined): number => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    const order = typeof a !== typeof b ? (typeof a === "number" ? -1 : 1) : Number(a > b) - Number(a < b);
    return descending ? -order : order;
  };
  return [...keys.keys()].sort((left, right) => compare(keys[left], keys[right]));
}

/** The rows of one tick's tables. */
export class TableRows {
  readonly #data: unknown;
  readonly #candidates: string[];
  #sorted: { key: string; positions: number[] } | undefined;

  constructor(data: unknown) {
    this.#data = data;
    this.#candidates = findCollections(data);
  }

  page({ path: wanted, sort, window }: TableQuery): TablePage {
    const candidates = this.#candidates;
    const path = this.#collectionAround(wanted) ?? candidates.at(0);
    const collection = path === undefined ? [] : this.#read(path);
    const total = childCount(collection);
    const columns: Columns = new Map();
    for (const { value } of childrenOf(collection, 0, SAMPLED_ROWS)) addColumns(columns, value);
    for (const { value } of childrenOf(collection, Math.max(0, total - SAMPLED_ROWS)))
      addColumns(columns, value);
    // The rows' own labels already give their ids.
    if (childrenOf(collection, 0, 1)[0]?.segment.kind === "id" && columns.size > 1) columns.delete("id");
    const order = this.#orderOf(path, collection, columns, sort);
    const children = order
      ? order
          .slice(window.start, window.start + window.count)
          .flatMap((position) => childrenOf(collection, position, 1))
      : childrenOf(collection, window.start, window.count);
    const rows = children.map(({ segment, value }) => {
      const rowPath = appendSegment(path ?? ROOT_PATH, segment);
      const cells = [...columns.values()].map((segments) => {
        const cell = readSegments(value, segments);
        return cell === ABSENT
          ? undefined
          : { ...valueText(cell, 40), path: segments.reduce(appendSegment, rowPath) };
      });
      return { path: rowPath, label: labelOf(segment), cells };
    });
    return { path, candidates, columns: [...columns.keys()], total, start: window.start, rows };
  }

  #read(path: string): unknown {
    return readSegments(this.#data, parsePath(path));
  }

  /** The list at a path, or else the innermost one that holds it. */
  #collectionAround(path: string | undefined): string | undefined {
    if (path === undefined) return undefined;
    const isList = (value: unknown): boolean =>
      isCollection(value) || ["array", "map", "set", "table", "binary"].includes(kindOf(value));
    return [...ancestorsOf(path), path].findLast((outer) => isList(this.#read(outer)));
  }

  #orderOf(
    path: string | undefined,
    collection: unknown,
    columns: Columns,
    sort?: TableSort,
  ): number[] | undefined {
    const segments = sort && columns.get(sort.column);
    if (!segments) return undefined;
    const key = JSON.stringify([path, sort]);
    if (this.#sorted?.key !== key)
      this.#sorted = { key, positions: sortedPositions(collection, segments, sort.descending) };
    return this.#sorted.positions;
  }
}
