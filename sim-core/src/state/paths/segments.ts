import type { Id } from "../ids.ts";
import { isArrayIndex } from "../sparse.ts";
import { literalOf, quoteText } from "../text.ts";

export type Primitive = string | number | bigint | boolean | null | undefined;

/** One step of a path; docs/paths-and-diffs.md shows how each is written. */
export type PathSegment =
  /** The name of a private field begins with its "#". */
  | { kind: "field"; name: string; isPrivate?: true }
  /** "keys" and "values" go by position in a Map whose keys are objects. */
  | { kind: "index" | "keys" | "values"; index: number }
  /** `key` is the field that holds the id, where that is not `id`. */
  | { kind: "id"; id: Id; key?: string }
  | { kind: "get" | "has"; key: Primitive }
  | { kind: "random" };

/** The path of the whole state. */
export const ROOT_PATH = "$";
export const RANDOM_PATH = "$random";
/** The state that `step` gets, which `inspect` or `save` may hide. */
export const LIVE_PATH = "$live";
/** The variables of modules and closures. After a function, those that it has captured. */
export const VARIABLES_PATH = "$vars";

export const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;

export function segmentOfKey(key: string): PathSegment {
  const startsWithDigit = key.charCodeAt(0) <= 0x39;
  return startsWithDigit && isArrayIndex(key)
    ? { kind: "index", index: Number(key) }
    : { kind: "field", name: key };
}

export function segmentOfId(id: Id, key = "id"): PathSegment {
  return key === "id" ? { kind: "id", id } : { kind: "id", id, key };
}

export function formatSegment(segment: PathSegment): string {
  switch (segment.kind) {
    case "field":
      return segment.isPrivate || IDENTIFIER.test(segment.name)
        ? `.${segment.name}`
        : `[${quoteText(segment.name)}]`;
    case "index":
      return `[${segment.index}]`;
    case "keys":
    case "values":
      return `.${segment.kind}()[${segment.index}]`;
    case "id":
      return `[${segment.key ?? "id"}=${literalOf(segment.id)}]`;
    case "get":
    case "has":
      return `.${segment.kind}(${literalOf(segment.key)})`;
    case "random":
      return RANDOM_PATH;
  }
}

/** The path of a child. The path of the root is "$" or empty. */
export function appendSegment(path: string, segment: PathSegment): string {
  const text = formatSegment(segment);
  if (path.length > 1 || (path !== ROOT_PATH && path !== "")) return path + text;
  if (text[0] !== ".") return text;
  // A shell would take a word that starts with "#" for a comment.
  if (segment.kind !== "field" || segment.isPrivate) return ROOT_PATH + text;
  return segment.name === ROOT_PATH || segment.name === RANDOM_PATH ? `["${segment.name}"]` : segment.name;
}

export function formatPath(segments: readonly PathSegment[]): string {
  return segments.reduce(appendSegment, ROOT_PATH);
}
