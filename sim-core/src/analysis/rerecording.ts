import { unwatchedLoading } from "../replay/engine/resimulation.ts";
import type { Script } from "../replay/engine/script.ts";
import { hashEveryOf } from "../replay/format/header.ts";
import type { Recording, RecordingOptions, ReplayHeader, TickRecord } from "../replay/index.ts";
import { startDerivedRecording } from "../replay/recording/start.ts";
import type { OutsideWorld } from "../simulation/ambient/live.ts";
import { realm } from "../simulation/ambient/realm.ts";
import { ReplayedAmbient } from "../simulation/ambient/replayed.ts";
import { loadSimulationIn } from "../simulation/code-source.ts";
import {
  type Code,
  codeSourceOf,
  decodeInert,
  type Simulation,
  type Snapshot,
  type TickAmbient,
} from "../simulation/index.ts";
import type { AmbientHandler } from "../simulation/ambient/handler.ts";
import { registerInstance } from "../simulation/instance.ts";

export interface RerecordingOptions extends Pick<
  RecordingOptions,
  "states" | "rollback" | "code" | "seed" | "readAsset"
> {
  /** Starts from this state instead of the script's beginning. */
  from?: Snapshot;
  /** Takes `Math` results from this engine instead of the script. */
  liveMath?: boolean;
  fork?: { tick: number };
}

export function withLiveMath(handler: AmbientHandler): AmbientHandler {
  return {
    math: (name, args) => realm().nativeMath[name](...args),
    read: (request) => handler.read(request),
  };
}

/** Loads the code as the recorded run's was loaded, so that the new file says the same of itself. */
async function loadLike(header: ReplayHeader, code: Code, outside: OutsideWorld): Promise<Simulation> {
  const source = codeSourceOf(code);
  if (source.bundle && header.loadingCaptured) return loadSimulationIn(outside, source.bundle);
  const instance = await source.load(unwatchedLoading, { likelyPolicy: header.ambient, nativePowers: true });
  registerInstance(instance);
  return instance.simulation;
}

/** A new recording that gets its seed, config, assets and ambient values from an earlier one. */
export class Rerecording {
  readonly simulation: Simulation;
  readonly run: Recording;
  private readonly served: { ambient: TickAmbient | undefined };

  private constructor(simulation: Simulation, run: Recording, served: Rerecording["served"]) {
    this.simulation = simulation;
    this.run = run;
    this.served = served;
  }

  /** A bundle gets a fresh module instance, and a loaded simulation goes on in the one that it has. */
  static async start(script: Script, code: Code, options: RerecordingOptions = {}): Promise<Rerecording> {
    const { header } = script;
    const { seed, config, metadata, firstTick } = header;
    const early = await script.setupAmbient();
    const served = { ambient: options.from ? undefined : (await script.record(firstTick)).ambient };
    const outside: OutsideWorld = (scope, phase) => {
      const ambient = typeof phase === "number" ? served.ambient : early[phase];
      const handler = new ReplayedAmbient(scope, phase, ambient, () => undefined);
      return options.liveMath ? withLiveMath(handler) : handler;
    };
    const simulation = await loadLike(header, code, outside);
    const from = options.from ?? (header.startsWithInit ? undefined : await script.recordedState(firstTick));
    const recorded = await script.assets();
    const { readAsset } = options;
    const assets = readAsset
      ? { readAsset: (name: string) => readAsset(name) ?? recorded.get(name) }
      : { assets: recorded };
    const conditions = { seed, config, metadata, hashEvery: hashEveryOf(header) };
    const run = await startDerivedRecording(simulation, {
      ...conditions,
      ...options,
      ...assets,
      from,
      outside,
    });
    return new Rerecording(simulation, run, served);
  }

  get tick(): number {
    return this.run.tick;
  }

  /** Steps with a record's input and ambient values. A step that throws is recorded as `run.failure`. */
  step({ input, ambient }: Pick<TickRecord, "input" | "ambient">): void {
    this.served.ambient = ambient;
    try {
      this.run.step(decodeInert(input));
    } catch (thrown) {
      if (!this.run.failure) throw thrown;
    }
  }
}
