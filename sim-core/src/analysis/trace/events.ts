// A trace is a graph of events: reads, writes, calls and branches, each linked to the events that fed it. Only the
// latest events keep their links. Older ones lose them, so that a tick of any length takes bounded memory, and
// they can be had by tracing the tick again up to their number.
import type { Site } from "../../instrument/probes/sites.ts";
import { textOf } from "../shown.ts";

export type EventKind =
  /** Of a place: a member, an entry or a captured variable. Without inputs, it read a value from before the trace. */
  | "read"
  | "write"
  /** A write to a variable that no closure holds. */
  | "local"
  | "branch"
  | "value"
  | "call"
  | "enter"
  | "return"
  | "result";

/** What gave a result, apart from its inputs. */
export type Source = "random" | "ambient" | "math" | "power" | "wasm" | "suspension";

/** Stands for a value that no probe saw. */
export const UNSEEN: unique symbol = /* @__PURE__ */ Symbol("unseen");
export const NO_EVENTS: readonly TraceEvent[] = [];

/** About 100 MB. */
const MAX_LINKED_EVENTS = 600_000;

export class TraceEvent {
  readonly kind: EventKind;
  /** The same in each trace of the same tick. */
  readonly index: number;
  readonly site: Site;
  /** The branch or the function that it ran in; of a function's entry, and of what a built-in did, the call. */
  readonly parent: TraceEvent | undefined;
  value: unknown;
  /** What its value was made from. */
  inputs: readonly TraceEvent[];
  /** What chose the key of its place, and what gave the object. */
  keyInputs = NO_EVENTS;
  objectInputs = NO_EVENTS;
  /** The nearest branch before it that could have jumped past it. */
  guard: TraceEvent | undefined = undefined;
  /** Its place. For a captured variable, the scope and the offset of the declaration. */
  object: object | undefined = undefined;
  key: unknown = undefined;
  /** Of a write: the value before it. Of a function's entry: the site that ran it, where that was no call. */
  previous: unknown = UNSEEN;
  /** Of a write: the latest one to its place that changed the value, which may be itself. */
  change: TraceEvent | undefined = undefined;
  source: { kind: Source; name: string } | undefined = undefined;
  /** Counts the rounds of a loop, and the callbacks of one call. */
  round = 0;
  isUnlinked = false;
  /** The numbers of the last walks that met it. In a physics step, sets of events would take most of the time of `why`. */
  metInWalk = 0;
  metOnWay = 0;

  constructor(
    kind: EventKind,
    index: number,
    site: Site,
    parent: TraceEvent | undefined,
    value: unknown,
    inputs: readonly TraceEvent[],
  ) {
    this.kind = kind;
    this.index = index;
    this.site = site;
    this.parent = parent;
    this.value = value;
    this.inputs = inputs;
  }
}

/** Where an event happens. */
export interface Position {
  site: Site;
  parent: TraceEvent | undefined;
}

/** For what a call, a literal or a loop does on behalf of the code. */
export const within = (event: TraceEvent): Position => ({ site: event.site, parent: event });

export class EventLog {
  count = 0;
  private readonly ring: TraceEvent[] = [];
  private readonly firstIndex: number;
  private readonly capacity: number;
  private readonly unlistedCount: number;

  constructor(firstIndex = 0, capacity = MAX_LINKED_EVENTS, unlistedCount = 0) {
    this.unlistedCount = unlistedCount;
    this.firstIndex = firstIndex;
    this.capacity = capacity;
  }

  get isWhole(): boolean {
    return this.count <= this.unlistedCount + this.capacity;
  }

  add(
    kind: EventKind,
    site: Site,
    parent: TraceEvent | undefined,
    value: unknown,
    inputs = NO_EVENTS,
  ): TraceEvent {
    const event = new TraceEvent(kind, this.firstIndex + this.count, site, parent, value, inputs);
    const position = this.count++ - this.unlistedCount;
    if (position < 0) return event;
    const slot = position % this.capacity;
    if (position >= this.capacity) {
      const oldest = this.ring[slot];
      oldest.inputs = oldest.keyInputs = oldest.objectInputs = NO_EVENTS;
      oldest.guard = undefined;
      oldest.isUnlinked = true;
    }
    this.ring[slot] = event;
    return event;
  }

  /** Undefined for an event that is unlisted or has lost its links. */
  at(index: number): TraceEvent | undefined {
    const event = this.ring[(index - this.firstIndex - this.unlistedCount) % this.capacity] as
      TraceEvent | undefined;
    return event?.index === index ? event : undefined;
  }

  /** The listed ones that have their links, in order. */
  *linked(): Generator<TraceEvent> {
    for (let count = this.count - this.ring.length; count < this.count; count++)
      yield this.ring[(count - this.unlistedCount) % this.capacity];
  }
}

/** What the modules did as they loaded is numbered below zero. */
export const LOADING_INDEX = -1e9;
export const isOfLoading = ({ index }: TraceEvent): boolean => index < 0;

/** Goes through the copies that only carried a value along: to its write, or to its read from before the trace. */
export function originOf(event: TraceEvent): TraceEvent {
  let origin = event;
  while (origin.kind === "read" && origin.inputs.length > 0) origin = origin.inputs[0];
  return origin;
}

export function latest(events: readonly (TraceEvent | undefined)[]): TraceEvent | undefined {
  return events.reduce((a, b) => (b && (!a || b.index > a.index) ? b : a), undefined);
}

/** What decides the way that a branch goes. */
export function outcomeOf({ site, value }: TraceEvent): unknown {
  if (site.kind !== "branch") return true;
  if (site.test === "value") return value;
  return site.test === "truth" ? Boolean(value) : value !== null && value !== undefined;
}

export const textOfEvent = ({ value }: TraceEvent): string => (value === UNSEEN ? "?" : textOf(value));
