import type { TickAmbient } from "../../simulation/ambient/handler.ts";
import { LiveAmbient } from "../../simulation/ambient/live.ts";
import type { EmittedEvent } from "../../simulation/context.ts";
import type { AnySimulation, Simulation } from "../../simulation/definition.ts";
import { instanceOf, type SimulationBundle } from "../../simulation/instance.ts";
import { codecOptionsOf, Machine } from "../../simulation/machine.ts";
import { decodeInert, isRestorable } from "../../simulation/snapshot.ts";
import { withoutSources } from "../../simulation/strip-sources.ts";
import { Codec, HASH_VERSION } from "../../state/codec/codec.ts";
import { codeChunk, setupChunk } from "../format/attachment-chunks.ts";
import type { ReplayHeader } from "../format/header.ts";
import { RunAssets } from "./assets.ts";
import { LONGEST_HASH_INTERVAL } from "./hash-schedule.ts";
import { describeEngine } from "./host-facts.ts";
import { KeyframeSchedule } from "./keyframe-schedule.ts";
import { LateCode } from "./late-code.ts";
import { LenientCodec } from "./lenient-codec.ts";
import {
  checkOptions,
  MID_GAME_START,
  restoringFeatureOf,
  type DerivedRunOptions,
  type RecordingOptions,
  type RunOptions,
} from "./options.ts";
import { keptTickCount, Recorder } from "./recorder.ts";
import { Recording } from "./recording.ts";
import { Run, type RunParts } from "./run.ts";
import type { Sink, SinkOption } from "./sink.ts";

type AllOptions = RecordingOptions & DerivedRunOptions;

interface Page {
  /** Set by a development server that saves the page's runs. */
  __retickCopySink?(simulationName: string): Sink;
}

interface Prepared {
  parts: RunParts;
  assets: RunAssets;
  config: Uint8Array;
  setupAmbient: TickAmbient | undefined;
}

async function reachFirstTick(machine: Machine, { from, outside }: AllOptions): Promise<RunParts["start"]> {
  const ambient = new LiveAmbient(machine.scope, from?.tick ?? 0, outside);
  let events: EmittedEvent[] = [];
  if (!from) events = await machine.init(ambient, () => ambient.stopForbidding());
  else if ("shown" in from) {
    if (!isRestorable(from)) throw machine.refusalOf(MID_GAME_START, from);
    machine.restore(from, ambient);
  } else {
    machine.tick = from.tick;
    machine.state = from.state;
    if (from.random) machine.random.setState(from.random.getState());
  }
  return { events, ambient };
}

async function prepare(simulation: Simulation, options: AllOptions): Promise<Prepared> {
  const instance = instanceOf(simulation);
  checkOptions(simulation, options);
  const { seed = 0, hashEvery = 1, outside } = options;
  const assets = new RunAssets(options);
  const codecOptions = codecOptionsOf(instance, { auditsAll: options.auditsAll });
  const config = new Codec(codecOptions).encode(options.config ?? {}, "config");
  const conditions = { seed, config, asset: assets.get.bind(assets) };
  const codec = options.isLenient ? new LenientCodec(codecOptions) : new Codec(codecOptions);
  const machine = new Machine(instance, conditions, codec);
  options.onMachine?.(machine);
  const watcher = new LiveAmbient(machine.scope, "setup", outside);
  const setupAmbient = await machine.setup(
    watcher,
    () => watcher.recorded(),
    () => watcher.stopForbidding(),
  );
  const start = await reachFirstTick(machine, options);
  const schedule = new KeyframeSchedule(
    options.keyframeEvery,
    keptTickCount(options, machine.scope.tickRate),
  );
  return {
    parts: {
      machine,
      start,
      schedule,
      hashEvery,
      usesRollback: options.rollback ?? false,
      outside,
      restoringFeature: restoringFeatureOf(options),
      keepsLast: options.keepLast !== undefined,
    },
    assets,
    config,
    setupAmbient,
  };
}

function headerOf({ parts: { machine, hashEvery }, config }: Prepared, options: AllOptions): ReplayHeader {
  const { simulation, instance, scope, codec } = machine;
  return {
    name: simulation.name,
    seed: scope.seed,
    config: decodeInert(config),
    tickRate: scope.tickRate,
    ambient: scope.policy,
    engine: describeEngine(),
    codeHash: (typeof options.code === "object" ? options.code : (instance.bundle ?? instance.reference))
      ?.hash,
    versions: {
      hash: HASH_VERSION,
      math: scope.runtime.mathVersion,
      interface: scope.runtime.interfaceVersion,
    },
    firstTick: machine.tick,
    startsWithInit: !options.from,
    loadingCaptured: instance.loading !== undefined,
    snapshots: simulation.snapshots !== false,
    states: options.states ?? "keyframes",
    ...(hashEvery === "auto" ? { hashEvery: LONGEST_HASH_INTERVAL, hashesAdapt: true } : { hashEvery }),
    keys: simulation.keys,
    metadata: decodeInert(codec.encode(options.metadata, "metadata")),
    fork: options.fork,
  };
}

/** `startRecording` with the options that only sim-core sets. */
export async function startDerivedRecording(simulation: Simulation, options: AllOptions): Promise<Recording> {
  const prepared = await prepare(simulation, options);
  const { instance } = prepared.parts.machine;
  const bundle =
    (options.code ?? true) === true ? instance.bundle : (options.code as SimulationBundle | false);
  const ambient = { loading: instance.loading?.recorded(), setup: prepared.setupAmbient };
  const attachments = [
    ...(bundle ? [codeChunk(options.sources === false ? withoutSources(bundle) : bundle)] : []),
    ...(ambient.loading || ambient.setup ? [setupChunk(ambient)] : []),
  ];
  const recorder = new Recorder(
    {
      header: headerOf(prepared, options),
      attachments,
      assets: prepared.assets,
      schedule: prepared.parts.schedule,
    },
    options,
  );
  if (bundle === undefined && instance.reference?.fetchChunk)
    recorder.expectCode(new LateCode(instance.reference.fetchChunk(options.sources !== false)));
  // The first tick is written while the recording is constructed, and a sink may answer that at once.
  let recording: Recording | undefined = undefined;
  recorder.startSinks(
    () => recording?.flush(),
    () => void recording?.finish(),
  );
  recording = new Recording({ ...prepared.parts, guard: options.guard }, recorder);
  return recording;
}

/** Starts a run and records it. */
export function startRecording<State, Input, Config>(
  simulation: AnySimulation<State, Input, Config>,
  options: RecordingOptions<NoInfer<State>, NoInfer<Config>> & { sink: SinkOption },
): Promise<Recording<State, Input, undefined>>;
export function startRecording<State, Input, Config>(
  simulation: AnySimulation<State, Input, Config>,
  options?: RecordingOptions<NoInfer<State>, NoInfer<Config>>,
): Promise<Recording<State, Input>>;
export function startRecording(
  simulation: Simulation,
  options: RecordingOptions = {},
): Promise<Recording<unknown, unknown, unknown>> {
  const copySink = (globalThis as Page).__retickCopySink?.(simulation?.name);
  return startDerivedRecording(simulation, { ...options, isLenient: true, copySink });
}

/** Starts a run with no recording. It has the same states and hashes as one with. */
export async function startRun<State, Input, Config>(
  simulation: AnySimulation<State, Input, Config>,
  options: RunOptions<NoInfer<State>, NoInfer<Config>> = {},
): Promise<Run<State, Input>> {
  return new Run((await prepare(simulation, options)).parts);
}
