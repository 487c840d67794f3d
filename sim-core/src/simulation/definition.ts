import { RetickError } from "../errors.ts";
import { logToConsole } from "../log.ts";
import type { Random } from "../primitives/index.ts";
import type { ClassTable } from "../state/index.ts";
import { IDENTIFIER } from "../state/paths/segments.ts";
import type { RenderContext, RenderFrame } from "./render.ts";
import type { Scene } from "./scene.ts";

export type AmbientPolicy = "record" | "portable" | "forbid";

export const AMBIENT_POLICIES: readonly AmbientPolicy[] = ["record", "portable", "forbid"];
export const DEFAULT_TICK_RATE = 60;

export interface SetupContext<Config = unknown> {
  /** The run's seed as it was given: a number, unless it was a bigint or text. */
  readonly seed: Untyped;
  /** A copy of the run's config; `{}` where none was given. */
  readonly config: Config;
  /** A file that is stored in the replay, such as a level or a `.wasm` module. */
  readonly asset: (name: string) => Uint8Array<ArrayBuffer>;
  readonly assetText: (name: string) => string;
  /** A deliberate outside read: `read` runs live, and its result is replayed. */
  readonly ambient: <Value>(reason: string, read: () => Value) => Value;
}

export interface InitContext<Config = unknown> extends SetupContext<Config> {
  readonly random: Random;
  readonly tick: number;
  /** Puts an event on the timeline. Events are not part of the state or its hash. */
  readonly emit: (type: string | object, data?: unknown) => void;
}

export interface StepContext<Input = unknown, Config = unknown> extends InitContext<Config> {
  readonly input: Input;
}

export interface BotContext<State = unknown> {
  /** The tick that the input is for; `state` is that of the tick before. */
  readonly tick: number;
  readonly random: Random;
  readonly state: State;
}

// Where nothing gives the type of an input, a config or a seed, the simulation may use it in any way.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any;

/** `InitResult` is `Promise<State>` where `init` is async. */
export interface Simulation<
  State = Untyped,
  Input = Untyped,
  Config = Untyped,
  Saved = Untyped,
  InitResult = State,
> {
  readonly name: string;
  /** Ticks per second, 60 by default. */
  readonly tickRate?: number;
  /** Gives the state of tick 0, which may be any graph of objects. */
  init(ctx: InitContext<Config>): InitResult;
  /** Gives the state of `ctx.tick`, by mutation or by returning a new object. */
  step(state: NoInfer<State>, ctx: StepContext<Input, Config>): NoInfer<State> | void;
  /** The input of a headless run. */
  bot?(ctx: BotContext<NoInfer<State>>): Input;
  draw?(state: NoInfer<State>, scene: Scene): void;
  /** Sets up the game's own drawing code on a canvas, and gives the function that paints a state. Only the app calls it. */
  render?(
    ctx: RenderContext<NoInfer<Config>>,
  ): RenderFrame<NoInfer<State>> | Promise<RenderFrame<NoInfer<State>>>;
  readonly invariants?: Readonly<Record<string, (state: NoInfer<State>) => boolean>>;
  /** Paths that are neither shown nor hashed, such as clocks and caches. `*` is any one step, `**` any number. */
  readonly ignore?: readonly string[];
  /** Fields besides `id` that tell the elements of a list apart, as in the path `units[uid=7]`. */
  readonly keys?: readonly string[];
  /** For restoring: the classes whose instances are in the state, by a name that bundlers leave alone. */
  readonly classes?: ClassTable;
  /** Runs once per module instance, before `init` or `load`. */
  setup?(ctx: SetupContext<Config>): unknown;
  save?(state: NoInfer<State>): Saved;
  load?(data: Saved, ctx: InitContext<Config>): NoInfer<State>;
  /** Plain data to stand for an opaque state. */
  inspect?(state: NoInfer<State>): unknown;
  /** Frees what the garbage collector cannot, once a restore has replaced this state. */
  dispose?(state: NoInfer<State>): void;
  /** `false` says that the game needs no rollback, `from` or `keepLast`, so its state need not be restorable. */
  readonly snapshots?: boolean;
  readonly ambient?: AmbientPolicy;
}

/** A simulation whose `init` may be async or not. */
export type AnySimulation<State, Input, Config, Saved = Untyped> = Simulation<
  State,
  Input,
  Config,
  Saved,
  State | Promise<State>
>;

const OPTIONAL_HOOKS = ["bot", "draw", "render", "setup", "save", "load", "inspect", "dispose"] as const;

export const isKeyList = (keys: unknown): boolean =>
  Array.isArray(keys) && keys.every((key) => typeof key === "string" && IDENTIFIER.test(key));

function faultOf(simulation: Partial<Simulation>): string | undefined {
  const { name, tickRate, ambient, invariants, snapshots, ignore = [], keys = [] } = simulation;
  if (typeof name !== "string" || name === "") return "needs a `name` that is a non-empty string";
  if (typeof simulation.init !== "function") return "needs an `init` function that returns the first state";
  if (typeof simulation.step !== "function") return "needs a `step` function";
  const notFunction = OPTIONAL_HOOKS.find(
    (hook) => !["undefined", "function"].includes(typeof simulation[hook]),
  );
  if (notFunction) return `has a \`${notFunction}\` that is not a function`;
  if (tickRate !== undefined && !(Number.isFinite(tickRate) && tickRate > 0)) {
    return `has the \`tickRate\` ${String(tickRate)}; it must be a positive number of ticks per second`;
  }
  if (ambient !== undefined && !AMBIENT_POLICIES.includes(ambient)) {
    return `has the \`ambient\` policy "${String(ambient)}"; choose "record", "portable" or "forbid"`;
  }
  if (!Array.isArray(ignore) || ignore.some((path) => typeof path !== "string"))
    return "has an `ignore` that is not a list of paths";
  if (!isKeyList(keys)) return 'has `keys` that are not a list of field names, such as ["uid"]';
  if (simulation.save && !simulation.load && snapshots !== false) {
    return "has `save` but no `load`; add `load`, or set `snapshots: false`";
  }
  const notCheck = Object.entries(invariants ?? {}).find(([, holds]) => typeof holds !== "function");
  return notCheck && `has the invariant "${notCheck[0]}", which is not a function`;
}

export function assertSimulation(value: unknown): asserts value is Simulation {
  if (typeof value !== "object" || value === null) {
    throw new RetickError(
      "bad-simulation",
      "No simulation was found. Write `export default defineSimulation({ name, init, step })`.",
    );
  }
  if ("default" in value && !("step" in value)) {
    throw new RetickError("bad-simulation", "This is a module, not a simulation. Pass its `default` export.");
  }
  const fault = faultOf(value);
  if (fault) throw new RetickError("bad-simulation", `The simulation ${fault}.`);
}

/** TypeScript settles the input's type at `step`, so a `bot` that follows it can type only the run. */
type OrIfUntyped<Type, Fallback> = 0 extends 1 & Type ? Fallback : Type;

/** Checks a simulation and infers the types of its state, input and config. */
export function defineSimulation<
  State,
  Input = Untyped,
  Config = Untyped,
  Saved = Untyped,
  BotInput = Untyped,
  InitResult = unknown,
>(
  simulation: AnySimulation<State, Input, Config, Saved> & {
    init(ctx: InitContext<Config>): InitResult;
    bot?(ctx: BotContext<NoInfer<State>>): BotInput;
  },
): Simulation<
  State,
  OrIfUntyped<Input, BotInput>,
  Config,
  Saved,
  InitResult extends Promise<unknown> ? InitResult : State
>;
export function defineSimulation(simulation: Simulation): Simulation {
  assertSimulation(simulation);
  // The first release accepted an array, and its positions are in the hashes, so it can be neither refused nor renamed.
  if (Array.isArray(simulation.classes))
    logToConsole(
      "warn",
      `The \`classes\` of "${simulation.name}" is an array, so its classes are named "0", "1" and so on. Write { Unit, Squad } instead of [Unit, Squad].`,
    );
  return simulation;
}
