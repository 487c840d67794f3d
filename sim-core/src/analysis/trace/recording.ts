import type { Probes } from "../../instrument/probes/add-probes.ts";
import { ENTRY_SLOT } from "../../instrument/probes/sites.ts";
import { BuiltIns } from "./built-ins.ts";
import { Calls } from "./calls.ts";
import { isList } from "./cursor.ts";
import { EventLog, LOADING_INDEX, type Position, type Source, type TraceEvent } from "./events.ts";
import type { Frame } from "./frame.ts";
import { Memory, ORDER, type Shadow, SIZE, sizeOf } from "./memory.ts";

/** Past this many events, the loading of the modules is traced only in the modules' own statements. */
const MAX_LOADING_EVENTS = 200_000;

export interface RecordingOptions {
  /** Stops once it has the event of this number. */
  until?: number;
  /** How many events keep their links. */
  capacity?: number;
  /** How many of the first events are left out of the log. Most feed nothing, and are then collected at little cost. */
  unlistedCount?: number;
  onRead?(event: TraceEvent): void;
  /** Called after each write and each call. The game's code may be run from it, and is not traced. */
  onEffect?(event: TraceEvent): void;
}

/** One trace, while it is recorded and afterwards. */
export class Recording {
  readonly log: EventLog;
  readonly memory: Memory;
  readonly builtIns: BuiltIns;
  readonly calls = new Calls(this);
  /** By site. */
  readonly hasRun: Uint8Array;
  /** The first error of the tracer's own, which the game never sees. Links may be missing after it. */
  error: unknown;
  isPaused = false;
  private readonly probes: Probes;
  private readonly options: RecordingOptions;
  private readonly isOfLoading: boolean;

  /** `loaded` is what the modules wrote as they loaded. Without `options`, this trace is of that loading. */
  constructor(probes: Probes, loaded: WeakMap<object, Shadow>, options?: RecordingOptions) {
    this.probes = probes;
    this.options = options ?? {};
    this.isOfLoading = !options;
    this.log = new EventLog(options ? 0 : LOADING_INDEX, options?.capacity, options?.unlistedCount);
    this.memory = options ? new Memory(this.log, undefined, loaded) : new Memory(this.log, loaded);
    this.memory.onRead = options?.onRead;
    this.builtIns = new BuiltIns(this.memory);
    this.hasRun = new Uint8Array(probes.sites.length);
  }

  /** What a function calls as it begins. */
  enter(id: number, self?: unknown, args?: unknown): Frame | undefined {
    if (this.isPaused || (this.isOfLoading && this.log.count > MAX_LOADING_EVENTS)) return undefined;
    return this.quietly(() => this.calls.enter(this.probes.functions[id], self, args));
  }

  /** What a generator or an async function calls as it goes on. */
  resume(id: number, frame: Frame | undefined): Frame | undefined {
    if (this.isPaused) return undefined;
    const fn = this.probes.functions[id];
    if (frame?.recording === this)
      return this.quietly(() => this.calls.enter(fn, undefined, undefined, frame));
    const resumed = this.enter(id);
    if (!resumed) return undefined;
    // Its variables got their values before the trace began.
    const entry = resumed.events[ENTRY_SLOT]!;
    const earlier = this.log.add("result", fn.entry, entry, undefined);
    earlier.source = { kind: "suspension", name: fn.name ?? "" };
    resumed.events.fill(earlier, ENTRY_SLOT + 1);
    return resumed;
  }

  /** For an initializer, which has no variable to keep its frame in. */
  frameOf(id: number): Frame | undefined {
    let frame = this.calls.current;
    while (frame && frame.fn.id !== id) frame = frame.caller;
    return frame;
  }

  probe(frame: Frame, siteId: number, value: unknown, more: unknown): void {
    if (this.isPaused) return;
    const site = this.probes.sites[siteId];
    const { until = Infinity, onEffect } = this.options;
    this.isPaused = true;
    try {
      this.calls.current = frame;
      // A probe after a call has begun means that it is over, perhaps by an exception.
      if (site.kind !== "result") frame.call = undefined;
      frame.site = site;
      this.hasRun[siteId] = 1;
      frame.handle(site, value, more);
      if (onEffect && (site.kind === "write" || site.kind === "result")) onEffect(frame.events[site.slot]!);
    } catch (error) {
      this.error ??= error;
    }
    this.isPaused = this.log.count > until;
  }

  /** Tells the call that is being made what answered it. */
  noteSource(kind: Source, name: string): void {
    const event = this.isPaused ? undefined : this.calls.running?.call?.event;
    if (event) event.source ??= { kind, name };
  }

  /** Reads how many entries a container has. */
  readCount(at: Position, container: object, objectInputs: readonly TraceEvent[]): TraceEvent {
    const key = isList(container)
      ? "length"
      : container instanceof Map || container instanceof Set
        ? SIZE
        : ORDER;
    const read = this.memory.read(at, container, key, sizeOf(container));
    read.objectInputs = objectInputs;
    return read;
  }

  /** The tracer's own looks at a proxy run its traps, which are not part of the tick. */
  private quietly<Result>(work: () => Result): Result | undefined {
    this.isPaused = true;
    try {
      return work();
    } catch (error) {
      this.error ??= error;
      return undefined;
    } finally {
      this.isPaused = false;
    }
  }
}

/** Sees the plain assignments while no trace is recorded: to a member with its object or its computed key. */
export interface Watcher {
  at(siteId: number, value: unknown): void;
}

/** What code with probes calls. One serves all the instances of a bundle. */
export class Tracer {
  recording: Recording | undefined;
  watcher: Watcher | undefined;
  /** The temporary of initializers. */
  value: unknown;
  readonly probes: Probes;
  private readonly loaded = new WeakMap<object, Shadow>();

  constructor(probes: Probes) {
    this.probes = probes;
  }

  start(options: RecordingOptions = {}): Recording {
    this.stop();
    return (this.recording = new Recording(this.probes, this.loaded, options));
  }

  /** Goes on with a recording that has stopped. */
  resume(recording: Recording): void {
    this.recording = recording;
    recording.isPaused = false;
    recording.calls.current = undefined;
  }

  stop(): void {
    if (this.recording) this.recording.isPaused = true;
    this.recording = undefined;
  }

  /** The loading of the modules is always traced, since it tells where each constant was defined. */
  beginLoading(): Frame | undefined {
    this.stop();
    return (this.recording = new Recording(this.probes, this.loaded)).enter(0);
  }

  endLoading(): void {
    this.stop();
  }
}
