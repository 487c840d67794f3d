// The paths to all nodes of a linked list take space by the square of its length: a gigabyte for 20,000 nodes.
// Building them is cheap, since an engine joins strings without copying them, but printing or searching them is
// not. So whatever lists many paths counts their length first, and past a budget writes a step that repeats once,
// with its count: `head.next{19999}.value`.
import { appendSegment, formatSegment, ROOT_PATH, type PathSegment } from "./segments.ts";

/** A path of up to this many characters is not charged to a budget. */
export const LONG_PATH_LENGTH = 1000;
const BUDGET_CHARACTERS = 1 << 24;
/** Fewer repeats of a step are written out. */
const LEAST_COUNTED_REPEATS = 8;

/** Counts the characters of the long paths in one listing. */
export class PathBudget {
  private charactersLeft = BUDGET_CHARACTERS;

  /** Returns whether a path of this length may still be listed. The first long one always may. */
  admits(length: number): boolean {
    if (length <= LONG_PATH_LENGTH) return true;
    const hasRoom = this.charactersLeft > 0;
    this.charactersLeft -= length;
    return hasRoom;
  }
}

/** A path's text, with what `extendPath` needs to count repeats without reading it. */
export interface BuiltPath {
  text: string;
  lastStep: string;
  repeatCount: number;
  /** The text up to and including the first of those repeats. */
  textToFirstRepeat: string;
}

export const BUILT_ROOT: BuiltPath = { text: ROOT_PATH, lastStep: "", repeatCount: 0, textToFirstRepeat: "" };

export function extendPath(parent: BuiltPath, segment: PathSegment, countsRepeats: boolean): BuiltPath {
  const text = appendSegment(parent.text, segment);
  const lastStep = countsRepeats ? formatSegment(segment) : "";
  if (!countsRepeats || lastStep !== parent.lastStep)
    return { text, lastStep, repeatCount: 1, textToFirstRepeat: text };
  const { textToFirstRepeat } = parent;
  const repeatCount = parent.repeatCount + 1;
  const counted = repeatCount < LEAST_COUNTED_REPEATS ? text : `${textToFirstRepeat}{${repeatCount}}`;
  return { text: counted, lastStep, repeatCount, textToFirstRepeat };
}

/** The path after a step has been taken `count` times. */
export function repeatStep(parent: BuiltPath, segment: PathSegment, count: number): BuiltPath {
  if (count === 0) return parent;
  const once = appendSegment(parent.text, segment);
  const rest = count < LEAST_COUNTED_REPEATS ? formatSegment(segment).repeat(count - 1) : `{${count}}`;
  return { ...BUILT_ROOT, text: once + rest };
}
