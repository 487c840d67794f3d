import { messageOf, RetickError } from "../errors.ts";
import type { AmbientHandler } from "./ambient/handler.ts";
import { LiveAmbient, type OutsideWorld } from "./ambient/live.ts";
import type { AmbientScope } from "./ambient/portable.ts";
import { ambientCallStack } from "./ambient/realm.ts";
import { Span } from "./ambient/span.ts";
import { installWrappers } from "./ambient/wrappers.ts";
import { type AmbientPolicy, assertSimulation, type Simulation } from "./definition.ts";
import { bundleEvaluation, evaluateScript, runsNoGame } from "./host.ts";
import {
  instanceOf,
  loadingScope,
  registerInstance,
  type SimulationBundle,
  type SimulationInstance,
} from "./instance.ts";
import { OwnGlobals, SCOPE_PREFIX, withScope } from "./own-globals.ts";
import { BUNDLE_INTERFACE_VERSION, type BundleRuntime } from "./runtime.ts";
import { originalFrame } from "./source-map.ts";
import { parseStack, simulationError, type StackFrame } from "./stack.ts";
import { swappedGlobals } from "./swapped-globals.ts";

/** `globalObject` is what the instance that is loading knows as `globalThis`. */
export type LoadingHandler = (scope: AmbientScope, globalObject?: object) => AmbientHandler;

export interface LoadOptions {
  /** The policy applies while the modules load, but is known only afterwards. A right guess saves a second load. */
  likelyPolicy?: AmbientPolicy;
  /** Leaves `**` to the engine, as in a run that was built without Retick's bundler. */
  nativePowers?: boolean;
  /** Lets the program see the globals that the instance adds, as those of a live game. */
  showsGlobals?: boolean;
  /** For rewritten code, whose probes hide what it assigns: the bundle that it was made from. */
  original?: SimulationBundle;
}

/** Where module instances come from. */
export interface CodeSource {
  readonly bundle?: SimulationBundle;
  load(handlerFor: LoadingHandler, options?: LoadOptions): Promise<SimulationInstance>;
  locate(stack: string): StackFrame[];
}

/** A live simulation has only its one instance, so runs that need their own should use a bundle. */
export type Code = SimulationBundle | Simulation | CodeSource;

interface BundleHost {
  nativePowers: boolean;
  /** Set by a bundle whose modules import images. */
  images?: SimulationInstance["images"];
  begin(runtime: BundleRuntime): void;
  provide(simulation: unknown): void;
}

type RunModules = (host: BundleHost) => Promise<void>;

let bundleCount = 0;

class BundleSource implements CodeSource {
  readonly bundle: SimulationBundle;
  private readonly url = `retick-bundle-${++bundleCount}.js`;
  /** With `hasScope` it is wrapped by `withScope`. */
  private compiled: { value: unknown; hasScope: boolean; evaluate: typeof evaluateScript } | undefined;
  private policy: AmbientPolicy | undefined;

  constructor(bundle: SimulationBundle) {
    this.bundle = bundle;
  }

  readonly locate = (stack: string): StackFrame[] =>
    parseStack(stack)
      .filter((frame) => frame.file.endsWith(this.url))
      .map((frame) =>
        frame.line === 1 && this.compiled?.hasScope
          ? { ...frame, column: frame.column - SCOPE_PREFIX.length }
          : frame,
      )
      .flatMap((frame) => originalFrame(this.bundle, frame) ?? []);

  async load(
    handlerFor: LoadingHandler,
    { likelyPolicy = "record", ...options }: LoadOptions = {},
  ): Promise<SimulationInstance> {
    const tried = this.policy ?? likelyPolicy;
    const instance = await this.loadUnder(tried, handlerFor, options);
    this.policy = instance.simulation.ambient ?? "record";
    return this.policy === tried ? instance : this.loadUnder(this.policy, handlerFor, options);
  }

  private compile(globals: OwnGlobals | undefined): RunModules {
    try {
      const { code } = this.bundle;
      const hasScope = globals !== undefined;
      const { evaluate = evaluateScript } = bundleEvaluation;
      if (this.compiled?.hasScope !== hasScope || this.compiled.evaluate !== evaluate)
        this.compiled = { value: evaluate(hasScope ? withScope(code) : code, this.url), hasScope, evaluate };
      const value = globals ? globals.evaluate(this.compiled.value) : this.compiled.value;
      if (typeof value === "function") return value as RunModules;
      throw new Error("it is not a function");
    } catch (cause) {
      const message = `The simulation's code cannot be run here: ${messageOf(cause)}.`;
      throw new RetickError("bad-simulation", message, { cause });
    }
  }

  private async loadUnder(
    policy: AmbientPolicy,
    handlerFor: LoadingHandler,
    { nativePowers = false, showsGlobals = false, original = this.bundle }: LoadOptions,
  ): Promise<SimulationInstance> {
    installWrappers();
    const globals = runsNoGame() ? undefined : new OwnGlobals(original, showsGlobals);
    const activate = globals ? undefined : swappedGlobals();
    const loaded: { runtime?: BundleRuntime; simulation?: unknown } = {};
    const span = new Span();
    const host: BundleHost = {
      nativePowers,
      begin: (runtime) => {
        assertKnownInterface(runtime);
        loaded.runtime = runtime;
        // The bundle is calling, so this shows whether the engine names it in stacks.
        if (new Error().stack?.includes(this.url))
          span.isOnStack = () => ambientCallStack().includes(this.url);
        span.handler = handlerFor(loadingScope(runtime, policy, this.locate), globals?.object);
      },
      provide: (simulation) => {
        loaded.simulation = simulation;
        span.handler = undefined;
      },
    };
    try {
      await span.run("loading", runsNoGame(), () => {
        activate?.();
        return this.compile(globals)(host);
      });
    } catch (thrown) {
      throw simulationError(thrown, "while its modules loaded", this.locate);
    }
    const { runtime, simulation } = loaded;
    assertSimulation(simulation);
    assertKnownInterface(runtime);
    const { locate, bundle } = this;
    return { simulation, runtime, locate, activate, bundle, images: host.images, loadingSpan: span };
  }
}

function assertKnownInterface(runtime: BundleRuntime | undefined): asserts runtime is BundleRuntime {
  if (runtime?.interfaceVersion === BUNDLE_INTERFACE_VERSION) return;
  throw new RetickError(
    "newer-format",
    `The simulation's code was bundled for interface ${runtime?.interfaceVersion}, but this Retick supports only interface ` +
      `${BUNDLE_INTERFACE_VERSION}. Update Retick.`,
  );
}

const bundleSources = /* @__PURE__ */ new WeakMap<SimulationBundle, BundleSource>();

export function codeSourceOf(code: Code): CodeSource {
  if ("step" in code) {
    const instance = instanceOf(code);
    return { load: () => Promise.resolve(instance), locate: instance.locate };
  }
  if ("locate" in code) return code;
  const source = bundleSources.get(code) ?? new BundleSource(code);
  bundleSources.set(code, source);
  return source;
}

/** A fresh instance of a bundle, loaded under its ambient policy, whose recordings embed the bundle. */
export function loadSimulation(bundle: SimulationBundle): Promise<Simulation> {
  return loadSimulationIn(undefined, bundle, { showsGlobals: true });
}

/** Its modules read their ambient values from `outside`, if given, in place of the real ones. */
export async function loadSimulationIn(
  outside: OutsideWorld | undefined,
  bundle: SimulationBundle,
  options?: LoadOptions,
): Promise<Simulation> {
  let loading: LiveAmbient | undefined;
  const instance = await codeSourceOf(bundle).load(
    (scope) => (loading = new LiveAmbient(scope, "loading", outside)),
    options,
  );
  registerInstance({ ...instance, loading });
  return instance.simulation;
}
