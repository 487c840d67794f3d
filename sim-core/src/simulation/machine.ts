import { RetickError } from "../errors.ts";
import type { Random } from "../primitives/index.ts";
import { Codec } from "../state/index.ts";
import { isObject } from "../state/kinds.ts";
import type { AmbientHandler, TickAmbient } from "./ambient/handler.ts";
import { type AmbientScope, PortableAmbient } from "./ambient/portable.ts";
import { withHandler } from "./ambient/realm.ts";
import { type EmittedEvent, emittedEvent, type RunConditions, setupContext } from "./context.ts";
import { DEFAULT_TICK_RATE, type SetupContext, type Simulation, type StepContext } from "./definition.ts";
import { announceStep } from "./host.ts";
import type { SimulationInstance } from "./instance.ts";
import { setUpOnce } from "./setup.ts";
import type { Snapshot } from "./snapshot.ts";

export function codecFor(
  { simulation, runtime }: SimulationInstance,
  { auditsAll, auditsFirst, skipsHiddenState }: Partial<RunConditions> = {},
): Codec {
  return new Codec({
    classes: simulation.classes,
    coreClasses: runtime.coreClasses,
    auditsAll,
    auditsFirst,
    skipsHiddenState,
  });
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
  private readonly conditions: RunConditions;
  private readonly base: SetupContext;

  constructor(
    instance: SimulationInstance,
    conditions: RunConditions,
    codec = codecFor(instance, conditions),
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

  init(handler: AmbientHandler): EmittedEvent[] {
    const events: EmittedEvent[] = [];
    this.state = this.run("init", 0, handler, () => this.simulation.init(this.context(0, undefined, events)));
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

  hash(): number {
    return this.codec.hash(this.shownData(), this.random.hi, this.random.lo);
  }

  /** With `restorable` false, what only a restore needs is left out. */
  capture(restorable = true): Snapshot {
    const { tick, simulation, codec, random } = this;
    const { hash, bytes } = codec.hashAndEncode(this.shownData(), random.hi, random.lo);
    const snapshot: Snapshot = { tick, hash, random: random.getState(), shown: bytes };
    if (restorable && simulation.inspect && simulation.snapshots !== false)
      snapshot.saved = codec.encode(this.savedData());
    return snapshot;
  }

  canRestore(snapshot: Snapshot): boolean {
    return this.simulation.snapshots !== false && (!this.simulation.inspect || snapshot.saved !== undefined);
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

  /** An invariant that throws counts as broken. */
  brokenInvariants(): string[] {
    const holds = (invariant: (state: unknown) => boolean): boolean => {
      try {
        return this.observe(() => invariant(this.state));
      } catch {
        return false;
      }
    };
    return Object.entries(this.simulation.invariants ?? {}).flatMap(([name, invariant]) =>
      holds(invariant) ? [] : name,
    );
  }

  /** Runs a hook that only looks. It gets portable values, so that what it gives is the same everywhere. */
  observe<Result>(hook: () => Result): Result {
    this.instance.activate?.();
    return withHandler(new PortableAmbient(this.scope, this.tick), hook);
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
      `\`${hook}\` returned a promise at tick ${tick}, but it must finish at once. Load things in \`setup\`, ` +
        "and pass the result of async work in as the input of a later tick.",
      { tick },
    );
  }
}
