import { messageOf, RetickError } from "../errors.ts";
import type { AmbientHandler } from "./ambient/handler.ts";
import { LiveAmbient, type OutsideWorld } from "./ambient/live.ts";
import type { AmbientScope } from "./ambient/portable.ts";
import { ambientCallStack } from "./ambient/realm.ts";
import { Span } from "./ambient/span.ts";
import { installWrappers } from "./ambient/wrappers.ts";
import { type AmbientPolicy, assertSimulation, type Simulation } from "./definition.ts";
import { evaluateScript, isolatedGlobals, runsNoGame } from "./host.ts";
import {
  instanceOf,
  loadingScope,
  registerInstance,
  type SimulationBundle,
  type SimulationInstance,
} from "./instance.ts";
import { BUNDLE_INTERFACE_VERSION, type BundleRuntime } from "./runtime.ts";
import { originalFrame } from "./source-map.ts";
import { parseStack, simulationError, type StackFrame } from "./stack.ts";

export type LoadingHandler = (scope: AmbientScope) => AmbientHandler;

export interface LoadOptions {
  /** The policy applies while the modules load, but is known only afterwards. A right guess saves a second load. */
  likelyPolicy?: AmbientPolicy;
  /** Leaves `**` to the engine, as in a run that was built without Retick's bundler. */
  nativePowers?: boolean;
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
  begin(runtime: BundleRuntime): void;
  provide(simulation: unknown): void;
}

type RunModules = (host: BundleHost) => Promise<void>;

let bundleCount = 0;

class BundleSource implements CodeSource {
  readonly bundle: SimulationBundle;
  private readonly url = `retick-bundle-${++bundleCount}.js`;
  private runModules: RunModules | undefined;
  private policy: AmbientPolicy | undefined;

  constructor(bundle: SimulationBundle) {
    this.bundle = bundle;
  }

  readonly locate = (stack: string): StackFrame[] =>
    parseStack(stack)
      .filter((frame) => frame.file.endsWith(this.url))
      .flatMap((frame) => originalFrame(this.bundle, frame) ?? []);

  async load(
    handlerFor: LoadingHandler,
    { likelyPolicy = "record", nativePowers = false }: LoadOptions = {},
  ): Promise<SimulationInstance> {
    const tried = this.policy ?? likelyPolicy;
    const instance = await this.loadUnder(tried, handlerFor, nativePowers);
    this.policy = instance.simulation.ambient ?? "record";
    return this.policy === tried ? instance : this.loadUnder(this.policy, handlerFor, nativePowers);
  }

  private compile(): RunModules {
    try {
      const value = evaluateScript(this.bundle.code, this.url);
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
    nativePowers: boolean,
  ): Promise<SimulationInstance> {
    installWrappers();
    const activate = isolatedGlobals();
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
        span.handler = handlerFor(loadingScope(runtime, policy, this.locate));
      },
      provide: (simulation) => {
        loaded.simulation = simulation;
        span.handler = undefined;
      },
    };
    try {
      await span.run("loading", runsNoGame(), () => {
        activate?.();
        return (this.runModules ??= this.compile())(host);
      });
    } catch (thrown) {
      throw simulationError(thrown, "while its modules loaded", this.locate);
    }
    const { runtime, simulation } = loaded;
    assertSimulation(simulation);
    assertKnownInterface(runtime);
    return { simulation, runtime, locate: this.locate, activate, bundle: this.bundle, loadingSpan: span };
  }
}

function assertKnownInterface(runtime: BundleRuntime | undefined): asserts runtime is BundleRuntime {
  if (runtime?.interfaceVersion === BUNDLE_INTERFACE_VERSION) return;
  throw new RetickError(
    "newer-format",
    `The simulation's code was bundled for interface ${runtime?.interfaceVersion}, and this Retick knows ` +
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
  return loadSimulationIn(undefined, bundle);
}

/** Its modules read their ambient values from `outside`, if given, in place of the real ones. */
export async function loadSimulationIn(
  outside: OutsideWorld | undefined,
  bundle: SimulationBundle,
): Promise<Simulation> {
  let loading: LiveAmbient | undefined;
  const instance = await codeSourceOf(bundle).load(
    (scope) => (loading = new LiveAmbient(scope, "loading", outside)),
  );
  registerInstance({ ...instance, loading });
  return instance.simulation;
}
