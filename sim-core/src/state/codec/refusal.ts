import { RetickError } from "../../errors.ts";
import { SAVED_KEY } from "../classes.ts";
import { findCanonicalPaths, segmentsOfNode } from "../paths/canonical-paths.ts";
import { formatPath, segmentOfKey, type PathSegment } from "../paths/segments.ts";
import { escapeControlCharacters } from "../text.ts";
import { MAX_ENTRIES, MAX_HEAVY_OBJECTS } from "./format.ts";

/** What the codec met and cannot hold. It gets its path afterwards, so that walking pays nothing for paths. */
export class Refusal {
  /** The value itself, or with `key` the object that has it. */
  readonly value: unknown;
  readonly key: string | undefined;
  /** Completes "… is". */
  readonly what: string;
  /** A remedy that is particular to this case. */
  readonly advice: string;

  constructor(value: unknown, what: string, advice: string, key?: string) {
    this.value = value;
    this.what = what;
    this.advice = advice;
    this.key = key;
  }
}

export function checkSize(collection: object, entryCount: number): void {
  if (entryCount <= MAX_ENTRIES) return;
  throw new Refusal(
    collection,
    `past the limit of ${MAX_ENTRIES} entries`,
    "Keep large data in typed arrays",
  );
}

export function checkHeavyCount(object: object, count: number, things: string): void {
  if (count <= MAX_HEAVY_OBJECTS) return;
  throw new Refusal(object, `past the limit of ${MAX_HEAVY_OBJECTS} ${things}`, "Use fewer and larger ones");
}

/** An instance whose saved data is being written. */
export interface OpenSave {
  instance: object;
  data: unknown;
}

const STATE_REMEDIES =
  "The keys of defineSimulation for such state: `classes` for instances, `save` and `load` to turn it into data " +
  "and back, or `inspect` with `snapshots: false` where it cannot be restored.";
const MAX_SHOWN_PATH_LENGTH = 400;

export function explainRefusal(
  refusal: Refusal,
  root: unknown,
  rootName: string,
  saves: OpenSave[],
): RetickError {
  const segments = locate(refusal, root, saves);
  const path = formatPath(segments);
  const half = MAX_SHOWN_PATH_LENGTH / 2;
  const shownPath =
    path.length > MAX_SHOWN_PATH_LENGTH ? `${path.slice(0, half)}…${path.slice(-half)}` : path;
  const remedies =
    rootName === "state"
      ? STATE_REMEDIES
      : `The ${rootName} must be data: primitives, objects, arrays, Map, Set, Date, typed arrays, or instances of \`classes\`.`;
  const subject = segments.length > 0 ? shownPath : "it";
  const message = `The ${rootName} cannot be stored: ${subject} is ${refusal.what}. ${refusal.advice}. ${remedies}`;
  return new RetickError("unsupported-state", escapeControlCharacters(message), { path });
}

function locate({ value, key }: Refusal, root: unknown, saves: OpenSave[]): PathSegment[] {
  const route = (from: unknown, to: unknown): PathSegment[] => {
    const node = findCanonicalPaths(from, new Set([to])).get(to);
    return node ? segmentsOfNode(node) : [];
  };
  const parts: PathSegment[][] = [];
  for (const { instance, data } of saves) {
    parts.push(route(root, instance), [segmentOfKey(SAVED_KEY)]);
    root = data;
  }
  parts.push(route(root, value), key === undefined ? [] : [segmentOfKey(key)]);
  return parts.flat();
}
