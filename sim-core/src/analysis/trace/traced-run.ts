// A run on the code with probes, for questions that span ticks. A place has no identity from one re-simulation to the
// next, so between ticks it goes by its path. The search for its last write steps through ever earlier windows with
// the tracer off, reads the path after each tick, and notes the plain assignments that may have hit it.
import { RetickError } from "../../errors.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { reproduce } from "../../replay/engine/reproduction.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { type SimulationBundle, shownStateOf } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { idOf } from "../../state/ids.ts";
import { ABSENT, compilePath, formatPath, type PathSegment, type ShownState } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { inertCopyOf, valueCopier } from "../query/values.ts";
import { propertyKey } from "./memory.ts";
import { isLivePath, needsHeap, type Place, placesAlong, rootOf } from "./places.ts";
import { TickTrace, type TraceOptions, traceTick } from "./trace-tick.ts";
import { type TracedCode, tracedCodeOf } from "./traced-code.ts";

/** A place whose last write is wanted. */
export interface Wanted {
  segments: readonly PathSegment[];
  /** At or before this tick. */
  tick: number;
  /** Whether a write to anything under it counts. */
  withContents?: boolean;
  /** Passes over the ticks that leave the value as it was. */
  needsChange?: boolean;
}

export interface Candidate {
  /** The first tick, where no later one was found. */
  tick: number;
  /** Whether the value changed then. Otherwise it may have been written again, or its object replaced. */
  isChange: boolean;
  /** Whether some ticks on the way were judged by the keyframes around them. */
  isSampled: boolean;
  /** The value before a change. */
  previous?: unknown;
  /** At the tick that was asked about, unless it is an object. */
  value?: unknown;
}

interface Search {
  wanted: Wanted;
  /** The ticks after this one have been looked at. */
  upTo: number;
  found?: Candidate;
  isSampled: boolean;
  value?: unknown;
  place?: Place;
  look?: unknown;
  isTouched?: boolean;
  copy: (value: unknown) => unknown;
}

const FIRST_WINDOW_TICKS = 6;
/** A search steps back this many bytes of state, as ticks times its size, before it goes by keyframes. */
const EXACT_SEARCH_BYTES = 2_000_000;
const MIN_EXACT_TICKS = 100;

/** The code with probes does not give the recorded states in the way that it was run. */
export class Unreproduced extends RetickError {
  constructor(tick: number) {
    super("misuse", `The replay does not reproduce at tick ${tick}, so its writes cannot be traced.`, {
      tick,
      remedyCode: "explain",
    });
  }
}

export class TracedRun {
  readonly traced: TracedCode;
  /** Whether it runs from the first tick with a `Heap`, so that variables and private fields have paths. */
  readonly hasHeap: boolean;
  /** Set once a traced tick had no recorded hash to check. */
  hasUncheckedTick = false;
  private readonly plain: ReplayEngine;
  private readonly engine: ReplayEngine;
  private readonly work: WorkOptions;
  /** By path. An answer holds for each tick between the one that it found and the one that was asked about. */
  private readonly searched = new Map<string, Search[]>();
  private readonly keyframes = new Map<number, { shown: ShownState; byteLength: number } | undefined>();

  constructor(engine: ReplayEngine, bundle: SimulationBundle, hasHeap: boolean, work: WorkOptions) {
    this.traced = tracedCodeOf(bundle);
    this.plain = engine;
    this.engine = engine.instrumented(this.traced.code);
    this.hasHeap = hasHeap;
    this.work = work;
  }

  /** The trace's machine stands after the tick until `use` returns. */
  async trace<Result>(
    tick: number,
    options: TraceOptions,
    use: (trace: TickTrace) => Result,
  ): Promise<Result> {
    const { engine, work, hasHeap: heap } = this;
    if (tick === 0) {
      const reproduction = await reproduce(this.plain, 0, work);
      const trace =
        reproduction.divergenceTick === undefined &&
        (await traceTick(reproduction, work, { ...options, heap }));
      if (!trace) throw new Unreproduced(0);
      return use(trace);
    }
    const record = await engine.script.record(tick);
    return engine.experiment({ tick: tick - 1, heap, onlyWatches: true, work }, ({ run }) => {
      const trace = new TickTrace(this.traced, tick, options);
      trace.onTick(run);
      run.intercept = trace.intercept;
      try {
        run.step(record);
        trace.onTick(run);
      } finally {
        this.traced.tracer.stop();
        run.intercept = undefined;
      }
      this.hasUncheckedTick ||= record.hash === undefined;
      this.check(run, record);
      return use(trace);
    });
  }

  /** An inert copy of what a path leads to, or `ABSENT`. */
  valueAt(segments: readonly PathSegment[], tick: number): Promise<unknown> {
    const { hasHeap: heap, work } = this;
    return this.engine.experiment({ tick, heap, onlyWatches: true, work }, ({ run }) => {
      const { value } = this.placeOf({ segments, tick }, run.machine);
      return value === ABSENT ? value : inertCopyOf(value);
    });
  }

  /** For each place, the latest tick that may have written it. */
  async search(wanted: readonly Wanted[]): Promise<Candidate[]> {
    const { replay } = this.engine;
    const searches: Search[] = wanted.map((each) => ({
      wanted: each,
      upTo: each.tick,
      isSampled: false,
      copy: valueCopier(),
    }));
    const keyOf = ({ segments, withContents, needsChange }: Wanted): string =>
      `${formatPath(segments)} ${withContents} ${needsChange}`;
    for (const search of searches) {
      const { tick } = search.wanted;
      const earlier = this.searched
        .get(keyOf(search.wanted))
        ?.find(({ wanted, found }) => found!.tick <= tick && tick <= wanted.tick);
      if (earlier)
        Object.assign(search, { found: earlier.found, isSampled: earlier.isSampled, value: earlier.value });
    }
    for (
      let open = searches.filter(({ found }) => !found);
      open.length > 0;
      open = open.filter(({ found }) => !found)
    ) {
      for (const search of open) await this.skipEqualKeyframes(search);
      const latest = open.reduce((a, b) => (b.upTo > a.upTo ? b : a));
      const { upTo } = latest;
      const keyframe = replay.keyframeTickAtOrBefore(upTo - 1) ?? replay.firstTick;
      const from = Math.max(
        replay.firstTick,
        upTo === latest.wanted.tick ? Math.max(keyframe, upTo - FIRST_WINDOW_TICKS) : keyframe,
      );
      await this.scan(
        from,
        upTo,
        open.filter((search) => search.upTo > from || search.upTo === upTo),
      );
      for (const search of open)
        if (search.upTo === replay.firstTick)
          search.found ??= { tick: replay.firstTick, isChange: true, isSampled: false };
    }
    for (const search of searches)
      this.searched.set(keyOf(search.wanted), [...(this.searched.get(keyOf(search.wanted)) ?? []), search]);
    return searches.map(({ found, isSampled, value }) => ({ ...found!, isSampled, value }));
  }

  private check(run: Resimulation, record: TickRecord): void {
    if (run.matches(record) === false) throw new Unreproduced(record.tick);
  }

  private async keyframeAt(tick: number): Promise<{ shown: ShownState; byteLength: number } | undefined> {
    if (!this.keyframes.has(tick)) {
      const snapshot = await this.engine.replay.recordedState(tick);
      this.keyframes.set(
        tick,
        snapshot && { shown: shownStateOf(snapshot), byteLength: snapshot.shown.length },
      );
    }
    return this.keyframes.get(tick);
  }

  private async skipEqualKeyframes(search: Search): Promise<void> {
    const { replay } = this.engine;
    const { segments, tick, withContents } = search.wanted;
    if (tick - search.upTo < MIN_EXACT_TICKS || needsHeap(segments) || isLivePath(segments)) return;
    const read = compilePath(segments);
    const copy = valueCopier();
    const lookAt = async (keyframeTick: number): Promise<unknown> => {
      const keyframe = await this.keyframeAt(keyframeTick);
      if (!keyframe || (tick - search.upTo) * keyframe.byteLength < EXACT_SEARCH_BYTES) return {};
      const value = read(keyframe.shown.data, keyframe.shown.random);
      return isObject(value) ? ((withContents ? undefined : idOf(value)) ?? copy(value)) : value;
    };
    if (replay.keyframeTickAtOrBefore(search.upTo) !== search.upTo) return;
    const look = await lookAt(search.upTo);
    for (
      let earlier;
      search.upTo > replay.firstTick &&
      (earlier = replay.keyframeTickAtOrBefore(search.upTo - 1)) !== undefined;
    ) {
      if (!Object.is(await lookAt(earlier), look)) return;
      search.upTo = earlier;
      search.isSampled = true;
    }
  }

  private placeOf({ segments }: Wanted, machine: Machine): Place {
    const [root, rest] = rootOf(segments, machine, () => ({ value: machine.shownData() }));
    const places = placesAlong(root, rest, machine, this.traced);
    return places.length > rest.length ? places.at(-1)! : { value: ABSENT };
  }

  private async scan(from: number, to: number, searches: readonly Search[]): Promise<void> {
    const { engine, work, hasHeap: heap } = this;
    const { tracer } = this.traced;
    /** The searches by what the probe of an assignment to their place would report: its object, or its key. */
    const byReport = new Map<unknown, Search[]>();
    const onTick = ({ machine }: Resimulation): void => {
      const { tick } = machine;
      byReport.clear();
      for (const search of searches) {
        if (tick > search.upTo) continue;
        const { wanted } = search;
        const place = this.placeOf(wanted, machine);
        const look = wanted.withContents && isObject(place.value) ? search.copy(place.value) : place.value;
        const isChange = !Object.is(look, search.look);
        const isRewrite =
          !wanted.needsChange && (search.isTouched === true || place.object !== search.place?.object);
        if (tick > from && (isChange || isRewrite))
          search.found = { tick, isChange, isSampled: false, previous: search.look };
        if (tick === wanted.tick) search.value = isObject(look) ? undefined : look;
        Object.assign(search, { place, look, isTouched: false });
        for (const report of wanted.needsChange ? [] : [place.object, place.key])
          if (!byReport.get(report)?.push(search)) byReport.set(report, [search]);
      }
    };
    const at = (siteId: number, value: unknown): void => {
      const site = tracer.probes.sites[siteId];
      const name = site.kind === "target" ? site.member.key.literal : undefined;
      const report = site.kind === "write" ? site.variable?.offset : name ? value : propertyKey(value);
      for (const search of byReport.get(report) ?? [])
        search.isTouched ||= !name || propertyKey(name.value) === search.place!.key;
    };
    await engine.experiment({ tick: from, heap, onlyWatches: true, work }, async ({ run }) => {
      onTick(run);
      tracer.watcher = { at };
      try {
        await engine.advance(run, { to, onTick, work });
      } finally {
        tracer.watcher = undefined;
      }
      this.check(run, await engine.script.record(to));
    });
    for (const search of searches) search.upTo = from;
  }
}
