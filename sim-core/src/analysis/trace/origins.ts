import { ABSENT, type PathSegment, readChild } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { type WatchKind, watchedValueOf } from "./watched-field.ts";
import type { Activation, CodePosition, TraceObserver } from "./site.ts";

interface Origin {
  look: unknown;
  /** Absent while the field is as it was found. */
  place?: CodePosition;
}

/** Any object of the program comes here, so a getter must not run, and a revoked proxy may throw. */
function readQuietly(holder: unknown, segment: PathSegment): unknown {
  try {
    const isField = segment.kind === "field" && isObject(holder);
    if (isField && Object.getOwnPropertyDescriptor(holder, segment.name)?.get) return ABSENT;
    return readChild(holder, segment);
  } catch {
    return ABSENT;
  }
}

function keyOf(segment: PathSegment): string | undefined {
  if (segment.kind === "field") return segment.name;
  return segment.kind === "index" ? String(segment.index) : undefined;
}

/** The part of a literal that gave it this child, and the object that the part copied it from. */
export function partFor(
  activation: Activation,
  made: unknown,
  segment: PathSegment,
): { offset?: number; source?: unknown } {
  const { site, reported = [] } = activation;
  const key = keyOf(segment);
  const child = readQuietly(made, segment);
  const parts = site.parts ?? [];
  for (let index = parts.length - 1; index >= 0; index--) {
    const { offset, reports, key: writtenKey } = parts[index];
    const report = reported[index];
    const source = reports === "source" ? report : undefined;
    const partKey = reports === "key" && !isObject(report) ? String(report) : writtenKey;
    if (partKey !== undefined && partKey === key) return { offset, source };
    const isSpread = reports === "source" && writtenKey === undefined;
    const gaveChild = isSpread && (child !== ABSENT || Array.isArray(made));
    if (gaveChild && Object.is(readQuietly(source, segment), child)) return { offset, source };
  }
  return {};
}

/**
 * Follows one key on every object that a step touches or makes, since which of them will end up in the
 * state is known only afterwards. A copy keeps the place at which the original got its value.
 */
export class Origins implements TraceObserver {
  private readonly segment: PathSegment;
  private readonly watchKind: WatchKind;
  private readonly oldObjects: ReadonlySet<object>;
  private readonly origins = new Map<unknown, Origin>();
  private readonly births = new Map<unknown, Activation>();

  constructor(segment: PathSegment, watchKind: WatchKind, oldObjects: ReadonlySet<object>) {
    this.segment = segment;
    this.watchKind = watchKind;
    this.oldObjects = oldObjects;
  }

  touching(object: object): void {
    if (!this.origins.has(object)) this.origins.set(object, { look: this.lookAt(object) });
  }

  finished(activation: Activation, value: unknown): void {
    const { site, touched = [] } = activation;
    if (site.kind === "field") return this.fieldDefined(activation, value);
    for (const object of touched) {
      const look = this.lookAt(object);
      if (!Object.is(look, this.origins.get(object)?.look))
        this.origins.set(object, { look, place: { activation } });
    }
    const isNew = site.kind !== "write" && isObject(value) && !this.oldObjects.has(value);
    if (isNew && !this.births.has(value)) this.born(activation, value);
  }

  /** Where the holder got the value that it has now. */
  placeOf(holder: unknown): CodePosition | undefined {
    const origin = this.origins.get(holder);
    return origin && Object.is(origin.look, this.lookAt(holder)) ? origin.place : undefined;
  }

  birthOf(object: unknown): Activation | undefined {
    return this.births.get(object);
  }

  private lookAt(holder: unknown): unknown {
    return watchedValueOf(readQuietly(holder, this.segment), this.watchKind);
  }

  private fieldDefined(activation: Activation, value: unknown): void {
    const [{ key, offset }] = activation.site.parts!;
    if (key !== keyOf(this.segment)) return;
    this.origins.set(activation.touched?.[0], {
      look: watchedValueOf(value, this.watchKind),
      place: { activation, offset },
    });
  }

  private born(activation: Activation, object: object): void {
    this.births.set(object, activation);
    if (this.placeOf(object)) return;
    const look = this.lookAt(object);
    const { offset, source } = partFor(activation, object, this.segment);
    // `{ x: target.x }` takes on another object's value, which is a write; a spread only carries one along.
    const isWrite = activation.site.parts?.some((part) => part.offset === offset && part.key !== undefined);
    const sources = activation.touched ?? (isWrite && !this.births.has(source) ? [] : [source]);
    const inherited = sources
      .filter((from) => Object.is(this.lookAt(from), look))
      .map((from) => this.placeOf(from));
    this.origins.set(object, { look, place: inherited.find(Boolean) ?? { activation, offset } });
  }
}
