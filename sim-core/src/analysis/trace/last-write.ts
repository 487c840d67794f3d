// Which event of a tick gave a path its value. That is usually the last write that changed the place at the path's
// end. But an old object may have been moved to the path, a new one may be a copy, and the shown state may be made by
// `inspect`, so the places along the whole path count.
import { idIn } from "../../state/ids.ts";
import { ABSENT, type PathSegment } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { objectsIn } from "../live-objects.ts";
import { latest, originOf, type TraceEvent, UNSEEN } from "./events.ts";
import type { Memory, Shadow } from "./memory.ts";
import type { Place } from "./places.ts";
import type { TickTrace } from "./trace-tick.ts";
import type { WatchKind } from "./watched-field.ts";

function* lineageOf(shadow: Shadow | undefined): Generator<Shadow> {
  const seen = new Set<Shadow>();
  for (let each = shadow; each && !seen.has(each); each = each.original) yield (seen.add(each), each);
}

class WriteSearch {
  private readonly trace: TickTrace;
  private readonly memory: Memory;

  constructor(trace: TickTrace) {
    this.trace = trace;
    this.memory = trace.recording.memory;
  }

  find(
    segments: readonly PathSegment[],
    kind: WatchKind | "contents",
    before: readonly Place[] | undefined,
  ): TraceEvent | undefined {
    const places = this.trace.placesAlong(segments);
    const leaf = places.at(-1)!;
    const segment = segments.at(-1);
    const shadow = isReference(leaf.value) ? this.memory.find(leaf.value) : undefined;
    let found: TraceEvent | undefined;
    if (kind === "order")
      found = [...lineageOf(shadow)].find(({ moved }) => moved)?.moved ?? shadow?.reshaped;
    else if (leaf.value === ABSENT || kind === "presence") found = this.presenceOf(leaf);
    found ??= this.writeOf(places, before, segment?.kind === "index");
    const isInside = kind === "contents" || (kind === "value" && !shadow?.birth);
    if (isInside && shadow?.changed && shadow.changed.index < this.trace.endIndex)
      found = latest([this.inStep(found), shadow.changed]);
    // What a hook made of the live state has changed where that has.
    else if (isInside && shadow?.birth && shadow.birth.index >= this.trace.endIndex)
      return latest(shadow.entries().map((event) => this.inStep(event)));
    return this.inStep(found);
  }

  /** For an event of `inspect` or `save`: the step's latest change to what fed it. */
  private inStep(event: TraceEvent | undefined): TraceEvent | undefined {
    if (!event || event.index < this.trace.endIndex) return event;
    for (const links of [
      (each: TraceEvent) => each.inputs,
      (each: TraceEvent) => [...each.inputs, ...each.keyInputs, ...each.objectInputs],
    ]) {
      const met = new Set([event]);
      const changes: (TraceEvent | undefined)[] = [];
      for (const each of met) {
        if (each.index >= this.trace.endIndex) for (const input of links(each)) met.add(input);
        else changes.push(this.madeBy(each));
      }
      const found = latest(changes);
      if (found) return found;
    }
    return undefined;
  }

  /** Undefined where the value was only carried along from before the tick, or written again as it was. */
  private madeBy(event: TraceEvent | undefined): TraceEvent | undefined {
    let origin = event && originOf(event);
    // `{ x: unit.x }` carries a value along too, if `unit` is new. From an old object it takes one on, which is a write.
    while (origin?.site.kind === "part" && origin.inputs.length === 1) {
      const [read] = origin.inputs;
      const isCopy =
        read.kind === "read" &&
        read.key === origin.key &&
        Object.is(read.value, origin.value) &&
        this.isNew(read.object);
      const earlier = originOf(read);
      if (!isCopy || earlier.kind === "read") break;
      origin = earlier;
    }
    if (origin?.kind === "read") return undefined;
    return origin?.kind === "write" ? origin.change : origin;
  }

  private isNew(object: unknown): boolean {
    return isReference(object) && this.memory.find(object)?.birth !== undefined;
  }

  private entryOf({ object, key, value, event }: Place): TraceEvent | undefined {
    // A Table's row is not the value of its place.
    return (
      event ??
      (object &&
        this.memory.writerOf(object, key, ArrayBuffer.isView(object) && isObject(value) ? UNSEEN : value))
    );
  }

  private writeOf(
    places: readonly Place[],
    before: readonly Place[] | undefined,
    isElement: boolean,
  ): TraceEvent | undefined {
    const leaf = places.at(-1)!;
    const entry = this.entryOf(leaf);
    const own = this.madeBy(entry);
    const moved =
      typeof leaf.key === "number" && leaf.object ? this.memory.find(leaf.object)?.moved : undefined;
    const holder = places.at(-2)?.value;
    if (this.isNew(holder) || !isReference(holder))
      return own ?? moved ?? entry ?? (isReference(holder) ? this.memory.find(holder)?.birth : undefined);
    const stays = before?.length === places.length && before.at(-2)?.value === holder;
    if (stays) return latest([own, moved]) ?? (entry?.kind === "write" ? entry : undefined);
    const arrivals = places.slice(0, -1).map((place, depth) => {
      if (before && before[depth]?.value === place.value) return undefined;
      const shift =
        typeof place.key === "number" && place.object ? this.memory.find(place.object)?.moved : undefined;
      const event = this.entryOf(place);
      return latest([this.madeBy(event), shift]) ?? event;
    });
    const arrival = arrivals.findLast(Boolean);
    // One of two buffers that are swapped has its cells from where they were computed.
    return own && (isElement || !before) ? own : latest([own, moved, arrival]);
  }

  /** The event that put an entry into its container, or took it out. */
  private presenceOf({ object, key, value, segment }: Place): TraceEvent | undefined {
    const lineage = [...lineageOf(object && this.memory.find(object))];
    for (const shadow of lineage) {
      if (segment?.kind === "id") {
        const has = (element: unknown): boolean => idIn(element, segment.key) === segment.id;
        const found = shadow.memberChanges?.findLast(
          (event) => has(event.value) !== has(event.previous) && has(event.value) === (value !== ABSENT),
        );
        if (found) return found;
      } else if (value === ABSENT && shadow.at(key)?.value === ABSENT) return shadow.at(key)!.change;
    }
    return value === ABSENT
      ? (lineage.find(({ moved }) => moved)?.moved ?? lineage.at(0)?.reshaped)
      : undefined;
  }
}

/**
 * `before` is the path's places before the step, where those are known. With "contents", a write to a field of the
 * object at the path counts too.
 */
export function lastWriteIn(
  trace: TickTrace,
  segments: readonly PathSegment[],
  kind: WatchKind | "contents",
  before?: readonly Place[],
): TraceEvent | undefined {
  return new WriteSearch(trace).find(segments, kind, before);
}

/** The last write to a path or to anything under it. At tick 0, that may be one of the modules' own. */
export function lastWriteUnder(
  trace: TickTrace,
  segments: readonly PathSegment[],
  before: readonly Place[] | undefined,
): TraceEvent | undefined {
  const { memory } = trace.recording;
  const { object, key, value } = trace.placesAlong(segments).at(-1)!;
  if (isObject(value) && before?.at(-1)!.value === ABSENT)
    return lastWriteIn(trace, segments, "presence", before);
  const shadows = Array.from(objectsIn(value), (inner) => memory.find(inner));
  const changes = shadows.map((shadow) => (shadow?.changed === shadow?.birth ? undefined : shadow?.changed));
  const write = latest([lastWriteIn(trace, segments, "contents", before), ...changes]);
  return write ?? (trace.tick === 0 ? memory.definitionOf({ object, key, value }) : undefined);
}
