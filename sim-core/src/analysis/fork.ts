import { equalBytes } from "../bits/equal-bytes.ts";
import { RetickError } from "../errors.ts";
import { ReplayEngine } from "../replay/engine/engine.ts";
import type { Script } from "../replay/engine/script.ts";
import type { Replay, TickRecord } from "../replay/index.ts";
import { NO_MARKS } from "../replay/tick-record.ts";
import { decodeInert, type Snapshot } from "../simulation/index.ts";
import { encodeInert, isRestorable } from "../simulation/snapshot.ts";
import { Rerecording, type RerecordingOptions } from "./rerecording.ts";
import { simulationError } from "../simulation/stack.ts";
import type { AnalysisOptions } from "./options.ts";

export interface ForkOptions extends AnalysisOptions, Pick<RerecordingOptions, "states"> {
  /** The last tick that the fork shares with the replay. At the first tick, other code runs its own `init`. */
  tick: number;
  /** The inputs from the next tick on; the fork ends with them. Without them it plays the recorded ones. */
  inputs?: readonly unknown[];
  /** Gives the input of a tick after `tick`, from the one that it would have had. */
  edit?(tick: number, input: unknown): unknown;
  /** Starts the new file at `tick`, which spares re-simulating the ticks before, if that state can be restored. */
  cut?: boolean;
  /** Takes `Math` results from this engine instead of the replay. */
  liveMath?: boolean;
  /** With `code`: lets the replay's own code run to reach `tick`, where `code` does not reproduce it. */
  runsOwnCode?: boolean;
  /** Asked first for each asset that the code reads. Where it gives nothing, the replay's own is used. */
  readAsset?(name: string): Uint8Array | undefined;
  onNotice?(text: string): void;
}

const INPUTS_PER_BATCH = 64;
const UNRECORDED_TICK = { input: new Uint8Array(), hash: undefined, ambient: undefined, marks: NO_MARKS };

type Start = (from?: Snapshot) => Promise<Rerecording>;

function noticingChanges(
  recorded: ReadonlyMap<string, Uint8Array>,
  { readAsset, onNotice }: ForkOptions,
): ForkOptions["readAsset"] {
  const noticed = new Set<string>();
  return (name) => {
    const [bytes, old] = [readAsset?.(name), recorded.get(name)];
    if (bytes && old && !noticed.has(name) && !equalBytes(bytes, old)) {
      noticed.add(name);
      onNotice?.(`The asset "${name}" has changed since the recording. The new run uses the new one.`);
    }
    return bytes;
  };
}

function copyMarkers({ run }: Rerecording, { marks }: TickRecord): void {
  for (const { kind, label, data } of marks) if (kind === "marker") run.mark(label, decodeInert(data));
}

/** Records the shared ticks again. Gives nothing if they do not come out as they were. */
async function rerecordUpTo(
  engine: ReplayEngine,
  start: Start,
  options: ForkOptions,
): Promise<Rerecording | undefined> {
  const { replay, script } = engine;
  const rerecording = await start();
  if (options.tick === replay.firstTick) return rerecording;
  const diverges = ({ run }: Rerecording, record: TickRecord): boolean => {
    copyMarkers(rerecording, record);
    return run.failure !== undefined || (record.hash !== undefined && record.hash !== run.hash);
  };
  const hasDiverged =
    diverges(rerecording, await script.record(replay.firstTick)) ||
    (await engine.advance(rerecording, { to: options.tick, onTick: diverges, work: options }));
  return hasDiverged ? undefined : rerecording;
}

/** The state that happened, in a form that can be restored. */
function stateToGoOnFrom(replay: Replay, options: ForkOptions): Promise<Snapshot | undefined> {
  const { tick, code, runsOwnCode } = options;
  const engine = new ReplayEngine(replay, { code: replay.hasCode && runsOwnCode ? undefined : code });
  return engine.restorableState(tick, options);
}

async function refuseStart(replay: Replay, tick: number): Promise<never> {
  const keyframe = await replay.recordedState(replay.keyframeTickAtOrBefore(tick) ?? replay.firstTick);
  const keyframeTick =
    replay.header.snapshots && keyframe && isRestorable(keyframe) ? keyframe.tick : replay.firstTick;
  throw new RetickError(
    "misuse",
    `The fork cannot start from the state of tick ${tick}: the replay does not hold it in a form that can be ` +
      `restored, and the code does not reproduce it. Fork at tick ${keyframeTick} instead.`,
    { tick, remedyCode: "explain" },
  );
}

/** The fork's own ticks: the given inputs or else the recorded ones, each after `edit`. */
function scriptAfter(script: Script, { tick, inputs, edit }: ForkOptions): Pick<Script, "records"> {
  const withInput = (record: TickRecord): TickRecord => {
    const given = inputs ? encodeInert(inputs[record.tick - tick - 1], "input") : record.input;
    return { ...record, input: edit ? encodeInert(edit(record.tick, decodeInert(given)), "input") : given };
  };
  return {
    async *records(firstTick, lastTick) {
      let next = firstTick;
      for await (const records of script.records(firstTick, lastTick)) {
        next += records.length;
        yield records.map(withInput);
      }
      for (; next <= lastTick; next += INPUTS_PER_BATCH) {
        const length = Math.min(INPUTS_PER_BATCH, lastTick + 1 - next);
        yield Array.from({ length }, (_, index) => withInput({ ...UNRECORDED_TICK, tick: next + index }));
      }
    },
  };
}

async function playOn(engine: ReplayEngine, rerecording: Rerecording, options: ForkOptions): Promise<void> {
  const { inputs, tick } = options;
  const { replay } = engine;
  let firstWriteTick: number | undefined;
  await engine.advance(rerecording, {
    script: scriptAfter(engine.script, options),
    to: inputs ? tick + inputs.length : (replay.failure?.tick ?? replay.lastTick),
    onTick({ run }, record) {
      if (record.write) firstWriteTick ??= record.tick;
      return run.failure !== undefined;
    },
    work: options,
  });
  if (firstWriteTick === undefined) return;
  options.onNotice?.(
    `The game wrote to the state between steps, first before tick ${firstWriteTick}. The fork does not repeat those writes.`,
  );
}

/**
 * Goes on from a tick with other inputs or other code, and gives the new replay. It holds the shared ticks too
 * where the code reproduces them. Each tick gets the ambient values that the replay has for it.
 */
export async function fork(replay: Replay, options: ForkOptions): Promise<Uint8Array<ArrayBuffer>> {
  const { tick, liveMath, cut, states } = options;
  replay.assertTick(tick);
  const engine = new ReplayEngine(replay, { code: options.code });
  const code = await engine.code();
  const readAsset = options.readAsset && noticingChanges(await replay.assets(), options);
  const start: Start = (from) =>
    Rerecording.start(engine.script, code, { fork: { tick }, liveMath, states, readAsset, from }).catch(
      (thrown: unknown) => {
        throw simulationError(thrown, "before its first step", code.locate);
      },
    );
  const cutFrom = cut && tick > replay.firstTick ? await stateToGoOnFrom(replay, options) : undefined;
  let rerecording = cutFrom ? await start(cutFrom) : await rerecordUpTo(engine, start, options);
  if (!rerecording) {
    rerecording = await start((await stateToGoOnFrom(replay, options)) ?? (await refuseStart(replay, tick)));
    if (!cut)
      options.onNotice?.(
        `The code does not reproduce the recorded ticks up to ${tick}, so the fork starts there, from the recorded run's state.`,
      );
  }
  await playOn(engine, rerecording, options);
  return rerecording.run.finish();
}
