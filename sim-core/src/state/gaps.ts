// A gap is a part of a value that its encoding leaves out. One gap keeps a state from being restored. Most
// gaps are outside the hash too; the exception is an instance of an unregistered class, whose fields are hashed.
import { Family, knownRecordType, type RecordType } from "./classes.ts";
import { isObject } from "./kinds.ts";
import { findCanonicalPaths, segmentsOfNode, type PathNode } from "./paths/canonical-paths.ts";
import { formatPath, ROOT_PATH, segmentOfKey } from "./paths/segments.ts";
import { escapeControlCharacters } from "./text.ts";

/** What completes "PATH …" for each kind. The gap's name follows it. */
const PHRASES = {
  class: "is an instance of the unregistered class",
  function: "is a function",
  opaque: "is an opaque",
  webassembly: "is a",
  private: "has #private fields",
  accessor: "is an accessor",
  "symbol-key": "has the symbol key",
  "non-enumerable": "is a non-enumerable field",
  "extra-property": "is an extra property of a collection",
  ignored: "is ignored",
} as const;

export type GapKind = keyof typeof PHRASES;
export const GAP_KINDS = /* @__PURE__ */ Object.keys(PHRASES) as GapKind[];

export interface Gap {
  /** Of the first one. */
  path: string;
  kind: GapKind;
  /** The class, or the symbol. */
  name?: string;
  /** How many are alike, such as the same field of each unit. */
  count: number;
}

/** A member of an object that was left out. `key` is absent where no path can name it. */
export interface LeftOut {
  kind: GapKind;
  key?: string | undefined;
}

/** For decoded objects: what their originals had besides. */
export const leftOutOfCopies = /* @__PURE__ */ new WeakMap<object, LeftOut[]>();

export const isGapKind = (kind: unknown): kind is GapKind => GAP_KINDS.includes(kind as GapKind);

/** Gaps count as alike if this many of the last steps of their paths are, apart from positions and ids. */
const COMPARED_STEPS = 3;
const MAX_SHOWN_PATH_LENGTH = 400;

const typeOf = (object: object): RecordType | undefined =>
  knownRecordType(Object.getPrototypeOf(object) as object | null);

function endOfPath(node: PathNode): string {
  let text = "";
  for (let link = node, left = COMPARED_STEPS; link.parent && left > 0; link = link.parent, left--) {
    const segment = link.siblings!.segmentAt(link.position);
    text += segment.kind === "field" ? `.${segment.name}` : "[*]";
    // Paths through linked lists all differ, so far from the root the class that has the field says enough.
    const holder = link.parent.parent?.parent && typeOf(link.parent.value as object);
    if (holder?.name) return text + holder.name;
  }
  return text;
}

/** The gaps of decoded data, nearest to the root first. They are added to `found`, by what makes gaps alike. */
export function findGaps(data: unknown, found = new Map<string, Gap>()): Gap[] {
  const earlier = new Set(found.keys());
  for (const node of findCanonicalPaths(data).values()) {
    if (!isObject(node.value)) continue;
    const add = (kind: GapKind, name?: string, key?: string): void => {
      const likeness = `${kind} ${name} ${key} ${kind === "class" ? "" : endOfPath(node)}`;
      const gap = found.get(likeness);
      if (gap) return void (earlier.has(likeness) || gap.count++);
      const path = formatPath([...segmentsOfNode(node), ...(key === undefined ? [] : [segmentOfKey(key)])]);
      found.set(likeness, { path, kind, ...(name === undefined ? {} : { name }), count: 1 });
    };
    const type = typeOf(node.value);
    if (type?.family === Family.unregistered) add("class", type.name);
    else if (type?.family === Family.opaque) {
      if (type.name === "function") add("function");
      else add(type.name.startsWith("WebAssembly") ? "webassembly" : "opaque", type.name);
    }
    for (const { kind, key } of leftOutOfCopies.get(node.value) ?? [])
      if (kind === "symbol-key") add(kind, key);
      else add(kind, undefined, key);
  }
  return [...found.values()];
}

export function shortenPath(path: string): string {
  const half = MAX_SHOWN_PATH_LENGTH / 2;
  return path.length > MAX_SHOWN_PATH_LENGTH ? `${path.slice(0, half)}…${path.slice(-half)}` : path;
}

export function describeGap({ path, kind, name, count }: Gap): string {
  const others = count > 1 ? ` (and ${count - 1} more like it)` : "";
  const subject = path === ROOT_PATH ? "the top-level object" : shortenPath(path);
  return escapeControlCharacters(`${subject} ${PHRASES[kind]}${name ? ` ${name}` : ""}${others}`);
}
