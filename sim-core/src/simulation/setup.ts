import { equalBytes } from "../bits/equal-bytes.ts";
import type { Seed } from "../primitives/index.ts";
import type { AmbientHandler, TickAmbient } from "./ambient/handler.ts";
import { realm, withHandler } from "./ambient/realm.ts";
import { Span } from "./ambient/span.ts";
import type { RunConditions } from "./context.ts";
import type { SetupContext } from "./definition.ts";
import { runsNoGame } from "./host.ts";
import type { SimulationInstance } from "./instance.ts";

/** The parts of a run's conditions that `setup` looked at. */
interface Reads {
  seed?: Seed;
  config?: Uint8Array;
  assets: Map<string, Uint8Array>;
}

/** One call of a simulation's `setup`. */
interface SetupCall {
  reads: Reads;
  /** Resolves at its first await, or at its end. */
  started: Promise<void>;
  done: Promise<TickAmbient | undefined>;
}

export interface SetupRequest {
  instance: SimulationInstance;
  conditions: RunConditions;
  context: SetupContext;
  handler: AmbientHandler;
  /** The ambient values that the handler gave, asked for when `setup` has ended. */
  given(): TickAmbient | undefined;
  onFirstAwait?(): void;
}

function notingReads({ context, conditions }: SetupRequest, reads: Reads, span: Span): SetupContext {
  function noted<Content>(name: string, content: Content): Content {
    reads.assets.set(name, conditions.asset(name) as Uint8Array);
    return content;
  }
  return {
    get seed() {
      return (reads.seed = context.seed);
    },
    get config() {
      reads.config = conditions.config;
      return context.config;
    },
    asset: (name) => noted(name, context.asset(name)),
    assetText: (name) => noted(name, context.assetText(name)),
    // The context says whose call this is, on any host and from any callback.
    ambient: (reason, read) =>
      withHandler(span.handler ?? realm().handler, () => context.ambient(reason, read)),
  };
}

function wouldReadTheSame({ seed, config, assets }: Reads, conditions: RunConditions): boolean {
  if (seed !== undefined && seed !== conditions.seed) return false;
  if (config && !equalBytes(config, conditions.config)) return false;
  return [...assets].every(([name, earlier]) => {
    const bytes = conditions.asset(name, earlier);
    return bytes !== undefined && equalBytes(bytes, earlier);
  });
}

function callSetup(request: SetupRequest, isFirst: boolean): SetupCall {
  const { instance } = request;
  // The first `setup` goes on in the span of the modules, since it may await work that they started.
  const span = (isFirst && instance.loadingSpan) || new Span(instance.loadingSpan?.isOnStack);
  const reads: Reads = { assets: new Map() };
  let onStarted: () => void;
  const started = new Promise<void>((resolve) => (onStarted = resolve));
  const ended = span.run("setup", runsNoGame(), () => {
    onStarted();
    span.handler = request.handler;
    instance.activate?.();
    const pending = instance.simulation.setup?.(notingReads(request, reads, span));
    request.onFirstAwait?.();
    return pending;
  });
  return { reads, started, done: ended.then(request.given) };
}

/** Keeps `handler` for the calls of an async `init` until it has settled, and gives its state. */
export async function runAsyncInit(
  { loadingSpan }: SimulationInstance,
  handler: AmbientHandler,
  call: () => unknown,
): Promise<unknown> {
  const span = new Span(loadingSpan?.isOnStack);
  let pending: unknown;
  await span.run(0, runsNoGame(), () => {
    span.handler = handler;
    return (pending = call());
  });
  return pending;
}

/** The same for an `init` that has begun outside a span, whose awaits no async context follows. */
export async function awaitInit(
  { loadingSpan }: SimulationInstance,
  handler: AmbientHandler,
  pending: Promise<unknown>,
): Promise<unknown> {
  const span = new Span(loadingSpan?.isOnStack);
  Object.assign(span, { handler, phase: 0, ownsEveryCall: runsNoGame() }).open(true);
  try {
    return await pending;
  } finally {
    span.close();
  }
}

/**
 * Runs `setup` once per module instance, and gives the ambient values that it got. Only a run that changes what it
 * read gets it again, since that run's replay, in a fresh instance, will.
 */
export async function setUpOnce(request: SetupRequest): SetupCall["done"] {
  const { setups } = realm();
  const { simulation } = request.instance;
  const earlier = setups.get(simulation) as SetupCall | undefined;
  if (earlier) {
    const fits = (): boolean => wouldReadTheSame(earlier.reads, request.conditions);
    await earlier.started;
    // A run waits for the earlier call only while it may be able to share it.
    if (fits() && (await earlier.done.then(fits, () => false))) return earlier.done;
  }
  const call = callSetup(request, !setups.has(simulation));
  setups.set(simulation, call);
  try {
    const given = await call.done;
    // Calls that overlapped have both written to the modules, so no later run can share either.
    if (setups.get(simulation) !== call) setups.set(simulation, undefined);
    return given;
  } catch (error) {
    setups.set(simulation, undefined);
    throw error;
  }
}
