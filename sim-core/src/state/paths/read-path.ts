import { RetickError } from "../../errors.ts";
import { cellsOf, type Binary } from "../binary.ts";
import { elementsOf, entriesOf, rowOf, sizeOf, type TableFields } from "../collections.ts";
import { idIn } from "../ids.ts";
import { isObject, kindOf, type Fields, type ValueKind } from "../kinds.ts";
import type { ShownState } from "../shown-state.ts";
import { presentIndexes } from "../sparse.ts";
import { explainAbsence } from "./explain-absence.ts";
import { parsePath } from "./parse-path.ts";
import { formatPath, type PathSegment } from "./segments.ts";

/** What a path reader gives where the path leads nowhere. `undefined` is a value like any other. */
export const ABSENT: unique symbol = /* @__PURE__ */ Symbol.for("retick.absent");

export type PathResult =
  | { found: true; value: unknown }
  /** `message` says where the path ends and names the nearest keys there. */
  | { found: false; message: string };

/** Gives the value at a path, or `ABSENT`. `random` is needed only for the path `$random`. */
export type PathReader = (data: unknown, random?: bigint) => unknown;

type Path = string | readonly PathSegment[];

const segmentsOf = (path: Path): readonly PathSegment[] =>
  typeof path === "string" ? parsePath(path) : path;

export function readPath(state: ShownState, path: Path): PathResult {
  const segments = segmentsOf(path);
  if (segments[0]?.kind === "random") {
    return state.isImported
      ? {
          found: false,
          message:
            "A state from a dump has no $random. If the dump stores a random generator, use the path of that field.",
        }
      : { found: true, value: state.random };
  }
  let value = state.data;
  for (const [depth, segment] of segments.entries()) {
    const child = readChild(value, segment);
    if (child === ABSENT) return { found: false, message: explainAbsence(segments, depth, value) };
    value = child;
  }
  return { found: true, value };
}

/** Like `readPath`, and throws a RetickError with the code "bad-path" where that finds nothing. */
export function valueAtPath(state: ShownState, path: Path): unknown {
  const result = readPath(state, path);
  if (result.found) return result.value;
  throw new RetickError("bad-path", result.message, { path: formatPath(segmentsOf(path)) });
}

/** For reading one path from many states, live or shown. It remembers where each id was last found. */
export function compilePath(path: Path): PathReader {
  const segments = segmentsOf(path);
  if (segments[0]?.kind === "random") return (_, random) => random ?? ABSENT;
  const lastIndexes = segments.map(() => 0);
  return (data) => {
    let value = data;
    for (let depth = 0; depth < segments.length && value !== ABSENT; depth++) {
      const segment = segments[depth];
      if (segment.kind === "id" && Array.isArray(value)) {
        const index = (lastIndexes[depth] = indexOfId(value, segment, lastIndexes[depth]));
        value = index < 0 ? ABSENT : value[index];
      } else value = readChild(value, segment);
    }
    return value;
  };
}

/** One step of a path, or `ABSENT`. */
export function readChild(parent: unknown, segment: PathSegment): unknown {
  if (!isObject(parent)) return ABSENT;
  if (segment.kind === "field" && Object.hasOwn(parent, segment.name))
    return (parent as Fields)[segment.name];
  const kind = kindOf(parent);
  switch (segment.kind) {
    case "field":
      return readCount(parent, kind, segment.name);
    case "index":
      if (kind === "array" || kind === "set") return elementAt(elementsOf(parent), segment.index);
      return elementAt(kind === "binary" ? cellsOf(parent as Binary) : parent, segment.index);
    case "id": {
      const elements = kind === "array" || kind === "set" ? elementsOf(parent) : [];
      const index = indexOfId(elements, segment, 0);
      return index < 0 ? ABSENT : elements[index];
    }
    case "get":
      if (kind === "table") return rowOf(parent as TableFields, segment.key) ?? ABSENT;
      return kind === "map" ? readEntry(parent, segment.key) : ABSENT;
    case "has":
      return kind === "set" && elementsOf(parent).includes(segment.key) ? segment.key : ABSENT;
    case "keys":
    case "values":
      return kind === "map" ? elementAt(entriesOf(parent)[segment.kind], segment.index) : ABSENT;
    case "random":
      return ABSENT;
  }
}

function readCount(parent: object, kind: ValueKind, name: string): unknown {
  if (kind === "binary" && name === "length") return cellsOf(parent as Binary).length;
  return (kind === "map" || kind === "set") && name === "size" ? sizeOf(parent) : ABSENT;
}

function elementAt(list: object, index: number): unknown {
  return Object.hasOwn(list, index) ? (list as unknown[])[index] : ABSENT;
}

function readEntry(map: object, key: unknown): unknown {
  if ("keyList" in map) {
    const { keys, values } = entriesOf(map);
    const index = keys.indexOf(key);
    return index < 0 ? ABSENT : values[index];
  }
  const native = map as Map<unknown, unknown>;
  return native.has(key) ? native.get(key) : ABSENT;
}

type IdSegment = Extract<PathSegment, { kind: "id" }>;

function indexOfId(elements: readonly unknown[], segment: IdSegment, guess: number): number {
  const { id, key } = segment;
  if (guess >= 0 && idIn(elements[guess], key) === id) return guess;
  for (let index = 0; index < elements.length; index++) {
    if (idIn(elements[index], key) === id) return index;
    if (elements[index] === undefined && !(index in elements)) return indexOfIdAmongHoles(elements, segment);
  }
  return -1;
}

function indexOfIdAmongHoles(elements: readonly unknown[], { id, key }: IdSegment): number {
  for (const index of presentIndexes(elements)) if (idIn(elements[index], key) === id) return index;
  return -1;
}
