import { RetickError } from "../../errors.ts";
import { SAVED_KEY } from "../classes.ts";
import { findCanonicalPaths, segmentsOfNode } from "../paths/canonical-paths.ts";
import { formatPath, segmentOfKey, type PathSegment } from "../paths/segments.ts";
import { escapeControlCharacters } from "../text.ts";

/** Thrown at a value that the codec cannot store. Its path is searched for afterwards, so a walk pays nothing for paths. */
export class Refusal {
  /** The value itself, or with `key` the object that has it. */
  readonly value: unknown;
  readonly key: string | undefined;
  /** Completes "… is". */
  readonly what: string;
  /** A remedy that is particular to this case. */
  readonly advice: string;
  /** The value's kind is fine, so hooks and classes are no remedy. "total" is a limit on the whole state. */
  limit: "own" | "total" | undefined;

  constructor(value: unknown, what: string, advice: string, key?: string) {
    this.value = value;
    this.what = what;
    this.advice = advice;
    this.key = key;
  }
}

export const USE_TYPED_ARRAYS = "Keep large data in typed arrays";

/** For a limit on all of a state. `value` is where the count passed it. */
export function overLimit(value: unknown, limit: number, things: string, advice: string): Refusal {
  const refusal = new Refusal(value, `past the limit of ${limit} ${things}`, advice);
  refusal.limit = "total";
  return refusal;
}

/** For a limit on the size of `value` itself. */
export function tooLarge(value: unknown, what: string, advice: string): Refusal {
  const refusal = new Refusal(value, what, advice);
  refusal.limit = "own";
  return refusal;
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
  const { what, advice, limit } = refusal;
  const subject = segments.length > 0 && limit !== "total" ? shownPath : "it";
  const place = segments.length > 0 && limit === "total" ? `, reached at ${shownPath}` : "";
  const message = limit
    ? `The ${rootName} is too large to store: ${subject} is ${what}${place}. ${advice}.`
    : `The ${rootName} cannot be stored: ${subject} is ${what}. ${advice}. ${remedies}`;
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
