import { RetickError } from "../../errors.ts";
import { SAVED_KEY } from "../classes.ts";
import { findHomes, segmentsOfHome } from "../paths/homes.ts";
import { formatPath, segmentOfKey, type PathSegment } from "../paths/segments.ts";
import { escapeControlCharacters } from "../text.ts";
import type { Refusal } from "./refusal.ts";
import type { OpenSave } from "./walker.ts";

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

function locate({ culprit, key }: Refusal, root: unknown, saves: OpenSave[]): PathSegment[] {
  const route = (from: unknown, to: unknown): PathSegment[] => {
    const home = findHomes(from, new Set([to])).get(to);
    return home ? segmentsOfHome(home) : [];
  };
  const legs: PathSegment[][] = [];
  for (const { instance, data } of saves) {
    legs.push(route(root, instance), [segmentOfKey(SAVED_KEY)]);
    root = data;
  }
  legs.push(route(root, culprit), key === undefined ? [] : [segmentOfKey(key)]);
  return legs.flat();
}
