import { isRetickError, RetickError } from "../errors.ts";
import type { Random } from "../primitives/index.ts";
import { Codec } from "../state/codec/codec.ts";
import { isPartial, Tag } from "../state/codec/format.ts";
import { refuseGaps } from "../state/codec/refusal.ts";
import { findGaps, type Gap } from "../state/gaps.ts";
import type { CodecOptions } from "../state/index.ts";
import { isObject } from "../state/kinds.ts";
import type { AmbientHandler, TickAmbient } from "./ambient/handler.ts";
import { type AmbientScope, PortableAmbient } from "./ambient/portable.ts";
import { withHandler } from "./ambient/realm.ts";
import { type EmittedEvent, emittedEvent, type RunConditions, setupContext } from "./context.ts";
import { DEFAULT_TICK_RATE, type SetupContext, type Simulation, type StepContext } from "./definition.ts";
import { announceStep } from "./host.ts";
import type { SimulationInstance } from "./instance.ts";
import { awaitInit, runAsyncInit, setUpOnce } from "./setup.ts";
import { decodeInert, isRestorable, type Snapshot } from "./snapshot.ts";

/** Stands for a saved state that has gaps. Nothing shows that part, so it need only say that it cannot be restored. */
const UNRESTORABLE = /* @__PURE__ */ Uint8Array.of(Tag.partial);

export const RESTORE_HOOKS =
  "List the classes in `classes`, or give the simulation `save` and `load` to turn its state into data and back.";

export function codecOptionsOf(
  { simulation, runtime }: SimulationInstance,
  { auditsAll, auditsFirst }: Partial<RunConditions> = {},
): CodecOptions {
  return {
    classes: simulation.classes,
    coreClasses: runtime.coreClasses,
    auditsAll,
    auditsFirst,
    allowsGaps: true,
  };
}

/** One running state of a simulation. Live runs, the player and every analysis step through this. */
export class Machine {
  readonly instance: SimulationInstance;
  readonly simulation: Simulation;
  readonly scope: AmbientScope;
  readonly codec: Codec;
  readonly random: Random;
  tick = 0;
  state: unknown;
  /** Whether `init` is known to give a promise. */
  isInitAsync = false;
  private readonly conditions: RunConditions;
  private readonly base: SetupContext;

  constructor(
    instance: SimulationInstance,
    conditions: RunConditions,
    codec = new Codec(codecOptionsOf(instance, conditions)),
  ) {
    const { simulation, runtime, locate } = instance;
    const { seed } = conditions;
    this.instance = instance;
    this.simulation = simulation;
    const policy = simulation.ambient ?? "record";
    this.scope = { runtime, locate, seed, policy, tickRate: simulation.tickRate ?? DEFAULT_TICK_RATE };
    this.codec = codec;
    this.random = new runtime.Random(seed);
    this.conditions = conditions;
    this.base = setupContext(conditions, this.codec);
  }

  /** The copy that this machine's hooks get as `ctx.config`. */
  get config(): unknown {
    return this.base.config;
  }

  /** Runs `setup` unless this module instance has had it. Gives the ambient values that it was given then. */
  setup(
    handler: AmbientHandler,
    given: () => TickAmbient | undefined,
    onFirstAwait?: () => void,
  ): Promise<TickAmbient | undefined> {
    const { instance, conditions, base: context } = this;
    if (!this.simulation.setup) return Promise.resolve(undefined);
    return setUpOnce({ instance, conditions, context, handler, given, onFirstAwait });
  }

  async init(handler: AmbientHandler, onFirstAwait?: () => void): Promise<EmittedEvent[]> {
    const { instance, simulation } = this;
    const events: EmittedEvent[] = [];
    const call = (): unknown => {
      instance.activate?.();
      const context = this.context(0, undefined, events);
      handler.onContext?.(context);
      const result = withHandler(handler, () => simulation.init(context));
      this.isInitAsync = result instanceof Promise;
      if (this.isInitAsync) onFirstAwait?.();
      return result;
    };
    // Only code that starts in a span is followed through its awaits, and a span makes other runs wait.
    this.isInitAsync = Object.prototype.toString.call(simulation.init) === "[object AsyncFunction]";
    if (this.isInitAsync) this.state = await runAsyncInit(instance, handler, call);
    else {
      const result = call();
      this.state = result instanceof Promise ? await awaitInit(instance, handler, result) : result;
    }
    this.tick = 0;
    if (this.state === undefined && !this.simulation.save && !this.simulation.inspect) {
      throw new RetickError("bad-simulation", "`init` returned nothing. Return the state of tick 0 from it.");
    }
    return events;
  }

  /** `input` is encoded: the step gets a decoded copy, live and on replay alike. */
  step(input: Uint8Array, handler: AmbientHandler): EmittedEvent[] {
    announceStep();
    const tick = this.tick + 1;
    const events: EmittedEvent[] = [];
    const context = this.context(tick, this.codec.decode(input), events);
    handler.onContext?.(context);
    const next = this.run("step", tick, handler, () => this.simulation.step(this.state, context));
    // `step: (state) => state.count++` mutates, and what it returns is no state.
    if (isObject(next) || (next !== undefined && !isObject(this.state))) this.state = next;
    this.tick = tick;
    return events;
  }

  /** The data that is shown, diffed and hashed. It may be the live state itself. */
  shownData(): unknown {
    const { simulation, state } = this;
    if (simulation.inspect) return this.observe(() => simulation.inspect?.(state));
    return this.savedData();
  }

  /** The generator's state may be given, for a hash that is taken late. */
  hash(randomHi = this.random.hi, randomLo = this.random.lo): number {
    return this.codec.hash(this.shownData(), randomHi, randomLo, this.simulation.ignore);
  }

  /** With `restorable` false, what only a restore needs is left out. */
  capture(restorable = true): Snapshot {
    const { tick, simulation, codec, random } = this;
    const { hash, bytes } = codec.hashAndEncode(this.shownData(), random.hi, random.lo, simulation.ignore);
    const snapshot: Snapshot = { tick, hash, random: random.getState(), shown: bytes };
    if (simulation.keys) snapshot.keys = simulation.keys;
    if (restorable && this.hasSavedPart && simulation.snapshots !== false)
      snapshot.saved = this.encodeSaved();
    return snapshot;
  }

  canRestore(snapshot: Snapshot): boolean {
    const isWhole = !this.simulation.inspect || snapshot.saved !== undefined;
    return this.simulation.snapshots !== false && isWhole && isRestorable(snapshot);
  }

  /** All that keeps the current state from being restored. It searches every object, so it is slow. */
  findObstacles(found?: Map<string, Gap>): Gap[] {
    const codec = new Codec(codecOptionsOf(this.instance, { auditsAll: true }));
    const ignore = this.hasSavedPart ? undefined : this.simulation.ignore;
    return findGaps(decodeInert(codec.hashAndEncode(this.savedData(), 0, 0, ignore).bytes), found);
  }

  /** The error for a feature that needs to restore `snapshot`, which cannot be. */
  refusalOf(feature: string, snapshot: Snapshot): RetickError {
    const { tick, shown, saved } = snapshot;
    const obstacles = tick !== this.tick && !saved ? findGaps(decodeInert(shown)) : this.findObstacles();
    const opening = `${feature} needs to restore a state, but the state of tick ${tick} cannot be restored`;
    return obstacles.length > 0
      ? refuseGaps(opening, obstacles, RESTORE_HOOKS)
      : new RetickError("unsupported-state", `${opening}. ${RESTORE_HOOKS}`, { tick });
  }

  restore(
    snapshot: Snapshot,
    handler: AmbientHandler = new PortableAmbient(this.scope, snapshot.tick),
  ): void {
    const { simulation, state: replaced } = this;
    const { tick } = snapshot;
    let state = this.codec.decode(snapshot.saved ?? snapshot.shown);
    if (simulation.load) {
      this.random.setState(snapshot.random);
      state = this.run("load", tick, handler, () =>
        simulation.load?.(state, this.context(tick, undefined, [])),
      );
    }
    this.random.setState(snapshot.random);
    this.state = state;
    this.tick = tick;
    if (replaced !== undefined && replaced !== state) this.observe(() => simulation.dispose?.(replaced));
  }

  /** Runs a hook that only reads. It gets portable values, so that what it gives is the same everywhere. */
  observe<Result>(hook: () => Result, tick = this.tick): Result {
    this.instance.activate?.();
    return withHandler(new PortableAmbient(this.scope, tick), hook);
  }

  /** Whether a restore starts from something other than what is shown. `load` gets the ignored paths too. */
  private get hasSavedPart(): boolean {
    const { inspect, ignore, load } = this.simulation;
    return inspect !== undefined || (ignore !== undefined && load !== undefined);
  }

  private encodeSaved(): Uint8Array {
    const data = this.savedData();
    try {
      const saved = this.codec.encode(data);
      return isPartial(saved) ? UNRESTORABLE : saved;
    } catch (error) {
      // What lies behind `inspect` may be past a limit without stopping the recording.
      if (isRetickError(error, "unsupported-state")) return UNRESTORABLE;
      throw error;
    }
  }

  private savedData(): unknown {
    const { simulation, state } = this;
    return simulation.save ? this.observe(() => simulation.save?.(state)) : state;
  }

  private context(tick: number, input: unknown, events: EmittedEvent[]): StepContext {
    const { seed, config, asset, assetText, ambient } = this.base;
    const emit = (type: string | object, data?: unknown): void =>
      void events.push(emittedEvent(this.codec, type, data));
    return { seed, config, asset, assetText, ambient, random: this.random, tick, input, emit };
  }

  private run(hook: string, tick: number, handler: AmbientHandler, call: () => unknown): unknown {
    this.instance.activate?.();
    const result = withHandler(handler, call);
    if (!(result instanceof Promise)) return result;
    result.catch(() => undefined);
    throw new RetickError(
      "async-step",
      `\`${hook}\` returned a promise at tick ${tick}, but it must be synchronous. Load things in \`setup\`, ` +
        "and pass the result of async work in as the input of a later tick.",
      { tick },
    );
  }
}
