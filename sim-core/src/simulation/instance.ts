import type { AmbientHandler, TickAmbient } from "./ambient/handler.ts";
import { LiveAmbient } from "./ambient/live.ts";
import type { AmbientScope } from "./ambient/portable.ts";
import { realm } from "./ambient/realm.ts";
import { Span } from "./ambient/span.ts";
import { installWrappers } from "./ambient/wrappers.ts";
import { type AmbientPolicy, assertSimulation, DEFAULT_TICK_RATE, type Simulation } from "./definition.ts";
import type { ImportedImage } from "./render.ts";
import { type BundleRuntime, bundleRuntime } from "./runtime.ts";
import { locateUnbundled, type StackFrame } from "./stack.ts";
import { RetickError } from "../errors.ts";

/** A simulation with all that it imports, as one script. */
export interface SimulationBundle {
  /** One expression: an async function that runs the modules, anew at each call. */
  code: string;
  sourceMap?: string;
  /** Identifies the build. Nothing checks it against the code, so it is not a reason to trust a bundle. */
  hash: string;
}

/** A bundle that the page does not hold. Recordings carry its hash, and its code too if that can be fetched. */
export interface BundleReference {
  hash: string;
  /** @internal Gives the bundle as a finished chunk, so that the game's thread need not compress it. */
  fetchChunk?(withSources: boolean): Promise<Uint8Array>;
}

/** One loading of a simulation's modules. */
export interface SimulationInstance {
  readonly simulation: Simulation;
  readonly runtime: BundleRuntime;
  locate(stack: string): StackFrame[];
  /** Called before any of the instance's code runs. */
  activate?(): void;
  readonly bundle?: SimulationBundle;
  readonly reference?: BundleReference;
  readonly images?: readonly ImportedImage[];
  /** The span in which a bundle's modules loaded. */
  readonly loadingSpan?: Span;
  /** The ambient values that its modules read as they loaded; absent if nothing watched. */
  readonly loading?: { recorded(): TickAmbient | undefined };
}

export function loadingScope(
  runtime: BundleRuntime,
  policy: AmbientPolicy,
  locate: AmbientScope["locate"],
): AmbientScope {
  return { runtime, policy, locate, seed: 0, tickRate: DEFAULT_TICK_RATE };
}

/** Applies a policy to a live simulation's modules while they load. A build plugin puts the calls in. */
export class ModuleLoading {
  readonly policy: AmbientPolicy;
  private readonly handler: LiveAmbient;
  private depth = 0;
  /** The realm's handler from before `enter`, and the span that takes over if a module awaits. */
  private outer: AmbientHandler | undefined;
  private span: Span | undefined;

  constructor(policy: AmbientPolicy = "record") {
    installWrappers();
    this.policy = policy;
    this.handler = new LiveAmbient(loadingScope(bundleRuntime, policy, locateUnbundled), "loading");
  }

  enter(): void {
    this.depth++;
    if (realm().handler === this.handler) return;
    this.outer = realm().handler;
    realm().handler = this.handler;
    void Promise.resolve().then(() => this.yieldToOthers());
  }

  leave(): void {
    this.depth = Math.max(0, this.depth - 1);
    if (this.depth > 0) return;
    if (realm().handler === this.handler) realm().handler = this.outer;
    this.span?.close();
    this.span = undefined;
  }

  recorded(): TickAmbient | undefined {
    return this.handler.recorded();
  }

  /** Modules that have not ended by the next microtask are awaiting, and no async context follows an import. */
  private yieldToOthers(): void {
    if (this.depth === 0) return;
    if (this.span) return void (realm().handler = realm().router);
    this.span = new Span();
    this.span.handler = this.handler;
    this.span.open(true);
  }
}

export function registerInstance(instance: SimulationInstance): void {
  realm().attachments.set(instance.simulation, instance);
}

/** Makes `startRecording` embed this code with a live simulation. */
export function attachBundle(
  simulation: Simulation,
  bundle: SimulationBundle | BundleReference | undefined,
  loading?: ModuleLoading,
): void {
  assertSimulation(simulation);
  const policy = simulation.ambient ?? "record";
  if (loading && loading.policy !== policy) {
    throw new RetickError(
      "bad-simulation",
      `The simulation "${simulation.name}" has the ambient policy "${policy}", but its modules loaded under ` +
        `"${loading.policy}". Give the build plugin the option \`ambient: "${policy}"\`.`,
    );
  }
  const code = bundle && "code" in bundle ? { bundle } : { reference: bundle };
  registerInstance({ simulation, runtime: bundleRuntime, locate: locateUnbundled, ...code, loading });
}

/** The instance that a live simulation belongs to. */
export function instanceOf(simulation: Simulation): SimulationInstance {
  assertSimulation(simulation);
  installWrappers();
  const attached = realm().attachments.get(simulation) as SimulationInstance | undefined;
  return attached ?? { simulation, runtime: bundleRuntime, locate: locateUnbundled };
}
