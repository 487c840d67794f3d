// A place is found in one module instance, and its writer in another that plays the same history. An address carries it over.
import type { HeapPaths, PathIndex } from "../../instrument/heap/heap-paths.ts";
import { isMap, isSet, type Place } from "../../instrument/heap/places.ts";
import type { Machine } from "../../simulation/machine.ts";
import { type Binary, cellsOf } from "../../state/binary.ts";
import { ownValue } from "../../state/classes.ts";
import { ABSENT } from "../../state/index.ts";
import { isReference } from "../../state/kinds.ts";
import { isPrimitive } from "../../state/paths/children.ts";
import { appendSegment, LIVE_PATH } from "../../state/paths/segments.ts";
import { type Spot, weakValue } from "./compare-heaps.ts";

export interface Address {
  /** What the user is shown. */
  path: string;
  kind: Spot["kind"];
  /** Absent where `path` leads to the place in any case, as for a variable. */
  holderPath?: string;
  key?: unknown;
  /** In place of a key that is an object. */
  keyPath?: string;
}

/** An address in a heap as it stands. */
export interface Located {
  kind: Spot["kind"];
  holder: object;
  /** Absent for all of the holder's contents. */
  key?: unknown;
  place?: Place;
}

export function addressOf(
  { holder, kind, key, place }: Spot,
  index: PathIndex,
  paths: HeapPaths,
): Address | undefined {
  // The global object is the host's, and has no path of its own.
  if (place?.kind === "variable" || (holder && !paths.places.opened(holder))) {
    const path = index.ofPlace(place ?? { owner: holder!, key });
    return path === undefined ? undefined : { path, kind: "places" };
  }
  if (!holder) return { path: LIVE_PATH, kind };
  const holderPath = index.ofObject(holder);
  if (holderPath === undefined) return undefined;
  const whole = { path: holderPath, holderPath };
  if (place?.kind === "private")
    return { ...whole, kind: "places", path: appendSegment(holderPath, place.segment) };
  if (kind === "places" || kind === "contents" || kind === "order") return { ...whole, kind: "contents" };
  if (isReference(key)) return { ...whole, kind, keyPath: index.ofObject(key) };
  if (!isPrimitive(key)) return { ...whole, kind: "contents" };
  const path =
    kind === "entries"
      ? appendSegment(holderPath, { kind: isSet(holder) ? "has" : "get", key })
      : index.ofPlace({
          owner: paths.places.opened(holder)!,
          key: typeof key === "number" ? String(key) : key,
        });
  return { ...whole, kind, key, path: path ?? holderPath };
}

export function locate(
  { path, kind, holderPath, key, keyPath }: Address,
  paths: HeapPaths,
  machine: Machine,
): Located | undefined {
  const resolve = (text: string): Place | undefined => paths.resolve(text, () => machine.state);
  if (kind === "places") {
    const place = resolve(path);
    return place && { kind, holder: place.owner, key: place.key, place };
  }
  const holder = paths.places.opened(resolve(holderPath!)?.read());
  return holder && { kind, holder, key: keyPath === undefined ? key : resolve(keyPath)?.read() };
}

function contentsOf(holder: object): unknown[] {
  if (ArrayBuffer.isView(holder) || holder instanceof ArrayBuffer)
    return (cellsOf(holder as Binary) as Uint8Array).slice() as never;
  if (isMap(holder) || isSet(holder)) return [...holder.entries()].flat();
  return holder instanceof Date
    ? [holder.getTime()]
    : Array.isArray(holder)
      ? holder.concat()
      : Object.keys(holder);
}

/** What the place holds, as a list that is compared item by item. */
export function readLocated(located: Located | undefined): readonly unknown[] {
  if (!located) return [ABSENT];
  const { kind, holder, key, place } = located;
  if (place) return [place.read()];
  if (kind === "contents") return contentsOf(holder);
  if (kind === "weak") return [weakValue(holder as WeakMap<object, unknown>, key as object)];
  if (isMap(holder) || isSet(holder))
    if (kind === "entries") return [!holder.has(key) ? ABSENT : isMap(holder) ? holder.get(key) : true];
  return [Object.hasOwn(holder, key as string) ? ownValue(holder, key as string) : ABSENT];
}
