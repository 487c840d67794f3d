import { RetickError } from "../../errors.ts";
import { SAVED_KEY } from "../classes.ts";
import { describeGap, shortenPath, type Gap } from "../gaps.ts";
import { findCanonicalPaths, segmentsOfNode } from "../paths/canonical-paths.ts";
import { formatPath, segmentOfKey, type PathSegment } from "../paths/segments.ts";
import { escapeControlCharacters } from "../text.ts";

/** Thrown at a value past a limit, or one that its own `save` leads back to. Its path is searched for afterwards, so a walk pays nothing for paths. */
export class Refusal {
  readonly value: unknown;
  /** Completes "… is". */
  readonly what: string;
  /** A remedy that is particular to this case. */
  readonly advice: string;
  /** "total" is a limit on the whole state. */
  limit: "own" | "total" | undefined;

  constructor(value: unknown, what: string, advice: string) {
    this.value = value;
    this.what = what;
    this.advice = advice;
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

/** For a value that must come back whole. `opening` leads to the list. */
export function refuseGaps(opening: string, gaps: readonly Gap[], remedy: string): RetickError {
  const message = `${opening}: ${gaps.map(describeGap).join("; ")}. ${remedy}`;
  return new RetickError("unsupported-state", message, { path: gaps[0]?.path });
}

export function explainRefusal(
  refusal: Refusal,
  root: unknown,
  rootName: string,
  saves: OpenSave[],
  advice = refusal.advice,
): RetickError {
  const segments = locate(refusal, root, saves);
  const path = formatPath(segments);
  const shownPath = shortenPath(path);
  const { what, limit } = refusal;
  const subject = segments.length > 0 && limit !== "total" ? shownPath : "it";
  const place = segments.length > 0 && limit === "total" ? `, reached at ${shownPath}` : "";
  const message = limit
    ? `The ${rootName} is too large to store: ${subject} is ${what}${place}. ${advice}.`
    : `The ${rootName} cannot be stored: ${subject} is ${what}. ${advice}.`;
  return new RetickError("unsupported-state", escapeControlCharacters(message), { path });
}

function locate({ value }: Refusal, root: unknown, saves: OpenSave[]): PathSegment[] {
  const route = (from: unknown, to: unknown): PathSegment[] => {
    const node = findCanonicalPaths(from, new Set([to])).get(to);
    return node ? segmentsOfNode(node) : [];
  };
  const parts: PathSegment[][] = [];
  for (const { instance, data } of saves) {
    parts.push(route(root, instance), [segmentOfKey(SAVED_KEY)]);
    root = data;
  }
  parts.push(route(root, value));
  return parts.flat();
}
