import { RetickError } from "../../errors.ts";
import type { Random, Seed } from "../../primitives/index.ts";
import type { OutsideWorld } from "../../simulation/ambient/live.ts";
import type { Simulation } from "../../simulation/definition.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import { fieldOf, isCount, isStatesOption, isTick, type StatesOption } from "../format/header.ts";
import type { Sink, SinkOption } from "./sink.ts";

export type AssetContent = Uint8Array | ArrayBuffer | string;

/** A game that is under way. The run goes on with this very state object. */
export interface LiveStart<State> {
  tick: number;
  state: State;
  /** The run's generator starts as a copy of this one; without it, from the seed. */
  random?: Random;
}

export interface RunOptions<State = unknown, Config = unknown> {
  /** 0 if absent. */
  seed?: Seed;
  config?: Config;
  assets?: Readonly<Record<string, AssetContent>> | ReadonlyMap<string, AssetContent>;
  /** Asked for an asset that `assets` lacks, at its first use. */
  readAsset?(name: string): AssetContent | undefined;
  /** Hashes only every n-th tick, for a state that costs more to hash than to step. `"auto"` keeps hashing under a fifth of the step. */
  hashEvery?: number | "auto";
  /** Says from the start that ticks are predictions until they are confirmed. */
  rollback?: boolean;
  /** Starts in mid-game instead of calling `init`. */
  from?: LiveStart<State> | Snapshot;
}

export interface RecordingOptions<State = unknown, Config = unknown> extends RunOptions<State, Config> {
  states?: StatesOption;
  /** For development: records the stack of each write to the state between steps. It is slow on a large state. */
  guard?: boolean;
  /** A fixed interval in ticks. Without it, the interval follows the step's cost and the state's size. */
  keyframeEvery?: number;
  sink?: SinkOption;
  /** Called once if the recording stops because it cannot be written, or a value cannot be stored. The default logs to the console. */
  onSinkError?(error: Error): void;
  /** Keeps only the end of the run, in memory. A sink then gets the file when the run finishes, throws or cannot be recorded further. */
  keepLast?: { minutes: number };
  /** The code to embed, or `false` for none. `true`, the default, is the bundle that the build attached. */
  code?: SimulationBundle | boolean;
  /** `false` leaves the source text out of the embedded code. */
  sources?: boolean;
  /** Any data to keep in the header, such as a build number. */
  metadata?: unknown;
}

/** What only an analysis sets. */
export interface DerivedRunOptions {
  outside?: OutsideWorld;
  fork?: { tick: number };
  auditsAll?: boolean;
  /** Gets the machine before its first tick. */
  onMachine?(machine: Machine): void;
  /** What cannot be stored stops the recording, where otherwise `step` throws. */
  isLenient?: boolean;
  /** Gets the run as it is recorded, whatever the game's own sink and `keepLast` are. It must not throw. */
  copySink?: Sink;
}

const COUNT = "a whole number of ticks, at least 1";

const OPTION_CHECKS: [
  name: keyof RecordingOptions,
  isValid: (value: unknown) => boolean,
  expected: string,
][] = [
  ["states", isStatesOption, '"keyframes", "all" or { last: ticks }'],
  ["hashEvery", (value) => value === "auto" || isCount(value), `${COUNT}, or "auto"`],
  ["keyframeEvery", isCount, COUNT],
  ["keepLast", (value) => (fieldOf(value, "minutes") as number) > 0, "{ minutes } with a positive number"],
  [
    "from",
    (value) => isTick(fieldOf(value, "tick")),
    "a snapshot, or { tick, state } with a whole tick from 0 up",
  ],
  [
    "code",
    (value) => typeof value === "boolean" || typeof fieldOf(value, "code") === "string",
    "true, false or a bundle",
  ],
  [
    "sink",
    (value) => typeof value === "function" || typeof fieldOf(value, "write") === "function",
    "a function or an object with `write`",
  ],
];

export function needsSnapshots(simulation: Simulation, feature: string): void {
  if (simulation.snapshots !== false) return;
  throw new RetickError(
    "misuse",
    `${feature} needs to restore a state, and "${simulation.name}" has \`snapshots: false\`. Remove that, and give it \`save\` and \`load\`.`,
  );
}

export function checkOptions(simulation: Simulation, options: RecordingOptions): void {
  for (const [name, isValid, expected] of OPTION_CHECKS) {
    if (options[name] !== undefined && !isValid(options[name]))
      throw new RetickError("bad-input", `The option \`${name}\` must be ${expected}.`);
  }
  const feature = restoringFeatureOf(options);
  if (feature) needsSnapshots(simulation, feature);
}

export const MID_GAME_START = "Starting in mid-game";
export const KEEP_LAST = "`keepLast`";

/** The first of these options that needs a state which can be restored. */
export function restoringFeatureOf({ from, keepLast, rollback }: RecordingOptions): string | undefined {
  return from ? MID_GAME_START : keepLast ? KEEP_LAST : rollback ? "Rollback" : undefined;
}
