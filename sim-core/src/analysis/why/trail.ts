// Follows a value back, one round at a time. A round finds the tick of the last write to each place that is wanted,
// traces those ticks, and lists what fed each write within its tick. Whatever those read from before their tick is
// wanted in the next round.
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { ABSENT, formatPath, type PathSegment } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { objectsIn } from "../live-objects.ts";
import { isOfLoading, originOf, type TraceEvent, UNSEEN } from "../trace/events.ts";
import { livePlacesAlong } from "../trace/find-write.ts";
import { lastWriteIn, lastWriteUnder } from "../trace/last-write.ts";
import { agree, ORDER } from "../trace/memory.ts";
import { PlaceNames } from "../trace/place-names.ts";
import type { Place } from "../trace/places.ts";
import type { RecordingOptions } from "../trace/recording.ts";
import type { Candidate, TracedRun, Wanted } from "../trace/traced-run.ts";
import { stepOfFeed } from "./feed-step.ts";
import { feedsOf, inputsOf, isOldRead, isOrigin, ownReadOf } from "./feeds.ts";
import { NOTES, type WhyAnchor, type WhyStep } from "./steps.ts";
import { TickSteps } from "./tick-steps.ts";

/** So that one long sum cannot use up all the steps. */
const MAX_STEPS_OF_A_WRITE = 40;
const MAX_FEEDS_OF_A_STEP = 16;
const STEPS_KEPT_FOR_A_WRITE = 10;
const MAX_MOVES = 300;
const UNLISTED_EVENTS = 300_000;

/** A place whose write is still to be found. Its step is listed already, with the value that was read. */
interface Pending extends Wanted {
  step: WhyStep;
  /** The tick that read it. */
  readAt?: number;
  moveCount: number;
  isSampled?: boolean;
}

export class Trail {
  /** Whether the limit on steps left something out. */
  isCut = false;
  mayLackLinks = false;
  private readonly steps: WhyStep[] = [];
  private readonly engine: ReplayEngine;
  private readonly run: TracedRun;
  private readonly maxDepth: number;
  private readonly maxSteps: number;
  /** By tick and event, or by tick and path. */
  private readonly known = new Map<string, number>();
  /** The steps that have turned out to be an earlier one, as where two ticks read the same write. */
  private readonly repeats = new Map<WhyStep, WhyStep>();
  /** The writes that fed the first step, and from each of those the earlier writes to its own place. */
  private readonly mainLine = new Set<WhyStep>();
  private pending: Pending[] = [];

  constructor(engine: ReplayEngine, run: TracedRun, maxDepth: number, maxSteps: number) {
    this.engine = engine;
    this.run = run;
    this.maxDepth = maxDepth;
    this.maxSteps = maxSteps;
  }

  /** Begins at a place in the live state or the heap. */
  fromPlace(step: WhyStep, segments: readonly PathSegment[], withContents: boolean): void {
    this.steps.push(step);
    this.pending.push({ step, segments, tick: step.tick, withContents, moveCount: 0 });
  }

  /** Begins at a path that `inspect` or `save` makes. Where that only passes a value on, the first step is its write. */
  async fromHook(step: WhyStep, segments: readonly PathSegment[]): Promise<void> {
    this.steps.push(step);
    await this.inTick(step.tick, [], (tick) => {
      const { memory } = tick.trace.recording;
      const places = tick.trace.placesAlong(segments);
      const { object, key, value, event } = places.at(-1)!;
      const entry = event ?? (object && memory.writerOf(object, key, value));
      const named = isObject(value) ? tick.names.ofObject(value) : undefined;
      if (named?.root === "state")
        return void this.pending.push({
          step,
          segments: named.segments,
          tick: step.tick,
          withContents: true,
          moveCount: 0,
        });
      const site = entry?.site ?? tick.trace.traced.tracer.probes.sites[0];
      const made = [...objectsIn(value)].flatMap((each) => memory.find(each)?.entries() ?? []);
      const inputs = [
        entry ?? (object && memory.read({ site, parent: undefined }, object, key, value)),
        ...made,
      ].filter((each) => each !== undefined);
      const { events } = feedsOf(inputs, tick.trace);
      // A hook that copies in a loop is also fed by whatever gave the loop its keys.
      const sources = events.length === 1 ? events : events.filter((each) => each.key === key);
      const [only] = sources;
      const isPassedOn = sources.length === 1 && !isObject(value) && agree(only.value, value);
      const place = isPassedOn && isOldRead(only) ? tick.names.ofRead(only) : undefined;
      if (place) this.pending.push({ step, segments: place.segments, tick: step.tick - 1, moveCount: 0 });
      else if (isPassedOn && only.kind === "write") this.fill(step, only, tick);
      else if (entry ?? inputs[0]) this.fill(step, entry ?? inputs[0], tick, inputs);
      else this.lose(step, step.tick, NOTES.unnamed);
    });
  }

  async fromAnchor({ tick, event: index, followsPlace }: WhyAnchor): Promise<boolean> {
    const open = (until?: number): Promise<boolean> =>
      this.inTick(
        tick,
        [],
        (steps) => {
          const event = steps.trace.recording.log.at(index);
          if (!event) return false;
          const kind =
            event.kind === "branch" || event.kind === "local" || event.kind === "return"
              ? event.kind
              : "write";
          const step = steps.step(kind, event, steps.pathOf(event) ?? steps.nameOf(event), 0);
          this.steps.push(step);
          this.expand(
            step,
            event,
            steps,
            followsPlace ? [...event.objectInputs, ...event.keyInputs] : event.inputs,
            true,
          );
          return true;
        },
        { until, unlistedCount: Math.min(index, UNLISTED_EVENTS) },
      );
    return (await open()) || open(index);
  }

  async follow(onRound: (depth: number) => unknown): Promise<void> {
    for (let round = 0; this.pending.length > 0; round++) {
      const wanted = this.pending;
      this.pending = [];
      await onRound(Math.min(...wanted.map(({ step }) => step.depth)));
      const candidates = await this.run.search(wanted);
      const ticks = [...new Set(candidates.map(({ tick }) => tick))].sort((a, b) => b - a);
      for (const tick of ticks) {
        const here = wanted.flatMap((each, index) =>
          candidates[index].tick === tick ? { ...each, candidate: candidates[index] } : [],
        );
        await this.resolveAll(tick, here);
      }
    }
  }

  finish(): WhyStep[] {
    const { steps, repeats } = this;
    const kept = steps.filter((step) => !repeats.has(step));
    const positionOf = (step: WhyStep): number =>
      repeats.has(step) ? positionOf(repeats.get(step)!) : kept.indexOf(step);
    return kept.map((step) => ({
      ...step,
      fedBy: [...new Set(step.fedBy.map((index) => positionOf(steps[index])))],
    }));
  }

  private inTick<Result>(
    tick: number,
    paths: readonly Wanted[],
    use: (steps: TickSteps, before: (Place[] | undefined)[]) => Result,
    options: RecordingOptions = { unlistedCount: UNLISTED_EVENTS },
  ): Promise<Result> {
    const { run } = this;
    let names!: PlaceNames;
    let before: (Place[] | undefined)[] = [];
    return run.trace(
      tick,
      {
        ...options,
        onBegin(context, machine) {
          names = new PlaceNames(context, machine, run.traced);
          before = paths.map(({ segments }) => machine && livePlacesAlong(segments, machine, run.traced));
        },
      },
      (trace) => use(new TickSteps(trace, names, run.hasHeap), before),
    );
  }

  private lose(step: WhyStep, tick: number, note: string): void {
    Object.assign(step, { kind: "lost", tick, note });
  }

  private async resolveAll(
    tick: number,
    all: readonly (Pending & { candidate: Candidate })[],
  ): Promise<void> {
    const { replay } = this.engine;
    const wanted: (typeof all)[number][] = [];
    for (const each of all) {
      const { step, readAt, candidate } = each;
      each.isSampled ||= candidate.isSampled;
      if (each.isSampled) step.note = NOTES.sampled;
      const isOther =
        readAt !== undefined &&
        !isObject(step.value) &&
        step.value !== undefined &&
        candidate.value !== undefined &&
        !Object.is(candidate.value, step.value);
      if (isOther)
        this.lose(step, readAt, (await replay.record(readAt)).write ? NOTES.outside : NOTES.unnamed);
      else if (tick === replay.firstTick && !replay.header.startsWithInit)
        this.lose(step, tick, NOTES.beforeRecording);
      else {
        const key = `${tick} after ${formatPath(each.segments)}`;
        const same = this.steps[this.known.get(key) ?? -1] as WhyStep | undefined;
        if (same && same !== step) this.repeats.set(step, same);
        else wanted.push(each);
        if (!same) this.known.set(key, this.steps.indexOf(step));
      }
    }
    if (wanted.length === 0) return;
    const hasOutsideWrite = (await replay.record(tick)).write !== undefined;
    await this.inTick(tick, wanted, (steps, before) =>
      wanted.forEach((each, index) =>
        this.resolve(each, each.candidate, steps, before[index], hasOutsideWrite),
      ),
    );
  }

  /** Finds the write in a tick that may have made it, or else says where to look next. */
  private resolve(
    wanted: Pending,
    { isChange, previous }: Candidate,
    tick: TickSteps,
    before: Place[] | undefined,
    hasOutsideWrite: boolean,
  ): void {
    const { step, segments, withContents } = wanted;
    const { trace, names } = tick;
    const { memory, builtIns } = trace.recording;
    const leaf = trace.placesAlong(segments).at(-1)!;
    const { object, key, value } = leaf;
    const path = formatPath(segments);
    const lookEarlier = (earlier: readonly PathSegment[]): void => {
      const needsChange = wanted.needsChange === true || formatPath(earlier) === path;
      if (wanted.moveCount > MAX_MOVES) return this.lose(step, trace.tick, NOTES.moves);
      this.pending.push({
        ...wanted,
        segments: earlier,
        tick: trace.tick - 1,
        needsChange,
        readAt: undefined,
        moveCount: wanted.moveCount + 1,
      });
    };
    const old = before?.at(-1)?.value;
    const isAsBefore = before !== undefined && Object.is(old, value);

    let write: TraceEvent | undefined;
    if (value === ABSENT) write = isAsBefore ? undefined : lastWriteIn(trace, segments, "presence", before);
    else if (withContents && isReference(value)) write = lastWriteUnder(trace, segments, before);
    else
      write =
        object &&
        memory.writerOf(object, key, isObject(value) && ArrayBuffer.isView(object) ? UNSEEN : value);
    const entry = write;
    // A write that only works the same value out again from the old one says nothing.
    for (let own; write && (own = this.rewrittenFrom((write = originOf(write)), path, tick));) write = own;
    if (write && write.kind !== "read") return this.fill(step, write, tick, undefined, withContents);
    if (write?.isUnlinked) return this.fill(step, write, tick);

    const source =
      write ??
      (object && value !== ABSENT
        ? memory.read({ site: trace.traced.tracer.probes.sites[0], parent: undefined }, object, key, value)
        : undefined);
    const named = source && names.ofRead(source);
    const isInRun = named?.root === "state" || named?.root === "hidden";
    if (isInRun && (write ?? formatPath(named.segments) !== path) && trace.tick > 0)
      return lookEarlier(named.segments);
    if (source && !isInRun) {
      // A part of the input or of a constant has been put into the state as it is.
      const arrival = entry ?? lastWriteIn(trace, segments, "value", before ?? []);
      const definition = memory.definitionOf(source);
      if (arrival)
        return this.fill(
          step,
          arrival,
          tick,
          (named ?? definition) ? [source] : arrival.inputs,
          false,
          !write ? source : undefined,
        );
      if (definition && trace.tick === 0)
        return void Object.assign(step, tick.step("constant", definition, step.path, step.depth));
    }
    if (trace.tick > 0 && (isAsBefore || !isChange) && !withContents) {
      const wasOutside = hasOutsideWrite && isChange && !(isObject(value) && isObject(previous));
      return wasOutside ? this.lose(step, trace.tick, NOTES.outside) : lookEarlier(segments);
    }
    const { lastWasmCall } = builtIns;
    if (lastWasmCall)
      Object.assign(step, {
        ...tick.step("lost", lastWasmCall, step.path, step.depth),
        value: step.value,
        text: step.text,
      });
    this.lose(step, trace.tick, hasOutsideWrite ? NOTES.outside : lastWasmCall ? NOTES.wasm : NOTES.unseen);
  }

  private rewrittenFrom(write: TraceEvent, path: string, { names }: TickSteps): TraceEvent | undefined {
    if (write.kind !== "write") return undefined;
    if (Object.is(write.value, write.previous))
      return ownReadOf(write, ({ object, key }) => object === write.object && key === write.key);
    const isCopy = (read: TraceEvent): boolean =>
      read.key === write.key && formatPath(names.ofRead(read)?.segments ?? []) === path;
    return write.previous === ABSENT ? ownReadOf(write, isCopy) : undefined;
  }

  /** Makes a listed step that of this write. `standIn` is a read that no code made, and takes the write's line. */
  private fill(
    step: WhyStep,
    write: TraceEvent,
    tick: TickSteps,
    inputs?: readonly TraceEvent[],
    withContents = false,
    standIn?: TraceEvent,
  ): void {
    const { path, value, text, depth, note } = step;
    if (standIn) Object.assign(standIn, { site: write.site, parent: write.parent });
    Object.assign(step, tick.step("write", write, path, depth), { value, text, note });
    const key = `${tick.trace.tick} ${write.index}`;
    const same = this.steps[this.known.get(key) ?? -1] as WhyStep | undefined;
    if (same && !inputs)
      return void Object.assign(step, { fedBy: same.fedBy, branches: same.branches, more: same.more });
    this.known.set(key, this.steps.indexOf(step));
    const made =
      withContents && isObject(write.value) ? tick.trace.recording.memory.find(write.value) : undefined;
    const parts = made?.birth ? made.entries().filter(({ kind }) => kind === "write") : [];
    const own = write.kind === "read" || isOrigin(write) ? [write] : inputsOf(write);
    this.expand(step, write, tick, inputs ?? [...own, ...parts]);
  }

  /** Lists what fed a step within its tick, the nearest first. */
  private expand(
    first: WhyStep,
    firstEvent: TraceEvent,
    tick: TickSteps,
    firstInputs: readonly TraceEvent[],
    isOpened = false,
  ): void {
    const { steps, known } = this;
    const { trace } = tick;
    // Some steps are kept for the main line, so that a wide trail still reaches its depth.
    const isMain = first === steps[0] || this.mainLine.has(first);
    const kept = Math.min(STEPS_KEPT_FOR_A_WRITE * this.maxDepth, this.maxSteps >> 1);
    const count = (): number => steps.length - this.repeats.size;
    const shared = Math.min(this.maxSteps - kept, count() + MAX_STEPS_OF_A_WRITE);
    const limit = isOpened
      ? this.maxSteps
      : Math.min(this.maxSteps, Math.max(shared, isMain ? count() + STEPS_KEPT_FOR_A_WRITE : 0));
    const firstPending = this.pending.length;
    const queue: [WhyStep, TraceEvent, readonly TraceEvent[]][] = [[first, firstEvent, firstInputs]];
    for (const [step, event, inputs] of queue) {
      const feeds = feedsOf(
        inputs,
        trace,
        event.kind === "branch" || (event.kind === "return" && typeof event.value === "boolean"),
      );
      if (step.kind === "write" || step.kind === "return" || step.kind === "branch" || step.kind === "local")
        step.branches = tick
          .branchesOf(event, feeds.choices)
          .filter(
            ({ anchor }) =>
              step.kind === "write" || !first.branches.some((each) => each.anchor.event === anchor.event),
          );
      this.mayLackLinks ||= trace.recording.error !== undefined;
      let isShort = !feeds.isComplete || event.isUnlinked;
      for (const feed of feeds.events) {
        const named = isOldRead(feed) && !isOfLoading(feed) ? tick.names.ofRead(feed) : undefined;
        if (named?.root === "random" || (feed.key === ORDER && isOldRead(feed))) continue;
        const isEarlier = named?.root === "state" || named?.root === "hidden";
        const key = named
          ? `${trace.tick} ${formatPath(named.segments)}`
          : isOfLoading(feed)
            ? `${feed.index}`
            : `${trace.tick} ${feed.index}`;
        const path = tick.pathOf(feed);
        const depth = step.depth + Number(isEarlier || path !== undefined);
        if (!known.has(key)) {
          const isFull =
            count() >= limit || (step.fedBy.length >= MAX_FEEDS_OF_A_STEP && !(isOpened && step === first));
          this.isCut ||= isFull;
          isShort ||= isFull || depth > this.maxDepth;
          const added = isFull || depth > this.maxDepth ? undefined : stepOfFeed(feed, path, depth, tick);
          if (!added) continue;
          const sameConstant =
            added.step.kind === "constant"
              ? known.get(`${added.step.path} ${added.step.source?.line} ${added.step.text}`)
              : undefined;
          known.set(key, sameConstant ?? steps.push(added.step) - 1);
          if (added.step.kind === "constant")
            known.set(`${added.step.path} ${added.step.source?.line} ${added.step.text}`, known.get(key)!);
          if (added.event && sameConstant === undefined)
            queue.push([added.step, added.event, inputsOf(added.event)]);
          if (added.wanted)
            this.pending.push({ ...added.wanted, step: added.step, readAt: trace.tick, moveCount: 0 });
        }
        if (!step.fedBy.includes(known.get(key)!) && steps[known.get(key)!] !== step)
          step.fedBy.push(known.get(key)!);
      }
      if (isShort && !isOfLoading(event) && event.index < trace.endIndex) step.more = tick.anchorOf(event);
    }
    const earlier = isMain ? this.pending.slice(firstPending).map(({ step }) => step) : [];
    const next =
      first === steps[0] ? earlier : [earlier.find(({ path }) => path === first.path) ?? earlier[0]];
    for (const step of next) this.mainLine.add(step);
  }
}
