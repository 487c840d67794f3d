import { RetickError } from "../errors.ts";
import { Player, type Replay, type TickRecord } from "../replay/index.ts";
import { reportProgress } from "../replay/work.ts";
import { type Code, decodeInert, type Snapshot } from "../simulation/index.ts";
import { codeFor } from "../replay/playing/resimulation.ts";
import { encodeInert } from "../simulation/snapshot.ts";
import { type AnalysisOptions, scriptOf } from "./play.ts";
import { Retake, type RetakeOptions } from "./retake.ts";

export interface ForkOptions extends AnalysisOptions, Pick<RetakeOptions, "states"> {
  /** The last tick that the fork shares with the replay. At the first tick, other code runs its own `init`. */
  tick: number;
  /** The inputs from the next tick on; the fork ends with them. Without them it plays the recorded ones. */
  inputs?: readonly unknown[];
  /** Gives the input of a tick after `tick`, from the one that it would have had. */
  edit?(tick: number, input: unknown): unknown;
  /** Starts the new file at `tick`, which spares re-simulating the ticks before. */
  cut?: boolean;
  /** Takes `Math` results from this engine instead of the replay. */
  liveMath?: boolean;
  /** With `code`: lets the replay's own code run to reach `tick`, where `code` does not reproduce it. */
  runsOwnCode?: boolean;
  onNotice?(text: string): void;
}

const INPUTS_PER_BATCH = 64;

function copyMarkers({ run }: Retake, { marks }: TickRecord): void {
  for (const { kind, label, data } of marks) if (kind === "marker") run.mark(label, decodeInert(data));
}

/** Records the shared ticks again. Gives nothing if they do not come out as they were. */
async function retakeUpTo(
  replay: Replay,
  code: Code,
  retaking: RetakeOptions,
  options: ForkOptions,
): Promise<Retake | undefined> {
  const retake = await Retake.start(scriptOf(replay), code, retaking);
  if (options.tick === replay.firstTick) return retake;
  for await (const records of replay.records(replay.firstTick, options.tick)) {
    for (const record of records) {
      if (record.tick > replay.firstTick && !retake.step(record)) return undefined;
      if (record.hash !== undefined && record.hash !== retake.run.hash) return undefined;
      copyMarkers(retake, record);
    }
    await reportProgress(options, retake.run.tick - replay.firstTick, replay.lastTick - replay.firstTick);
  }
  return retake;
}

/** The state that happened, in a form that can be restored. */
async function stateToGoOnFrom(replay: Replay, options: ForkOptions): Promise<Snapshot> {
  const { tick, code, runsOwnCode } = options;
  const keyframe =
    replay.keyframeTickAtOrBefore(tick) === tick ? await replay.recordedState(tick) : undefined;
  if (keyframe && replay.header.snapshots) return keyframe;
  if (replay.header.snapshots) {
    const player = await Player.open(replay, {
      code: replay.hasCode && runsOwnCode ? undefined : code,
      liveState: false,
    });
    const { snapshot, status } = await player.seek(tick, options);
    const needsSaved = (await replay.recordedState(replay.firstTick))?.saved !== undefined;
    if (status !== "mismatch" && (snapshot.saved || !needsSaved)) return snapshot;
  }
  const keyframeTick = replay.header.snapshots ? replay.keyframeTickAtOrBefore(tick) : replay.firstTick;
  throw new RetickError(
    "misuse",
    `The fork cannot start from the state of tick ${tick}: the replay does not hold it in a form that can be ` +
      `restored, and the code does not reproduce it. Fork at tick ${keyframeTick}, or see \`retick explain\`.`,
    { tick },
  );
}

async function* recordsAfter(
  replay: Replay,
  { tick, inputs }: ForkOptions,
): AsyncGenerator<Pick<TickRecord, "input" | "ambient" | "write">[]> {
  const script = scriptOf(replay);
  if (!inputs) return yield* script.records(tick + 1, Infinity);
  let index = 0;
  for await (const records of script.records(tick + 1, tick + inputs.length)) {
    yield records.map((record) => ({ ...record, input: encodeInert(inputs[index++], "input") }));
  }
  for (; index < inputs.length; index += INPUTS_PER_BATCH) {
    const batch = inputs.slice(index, index + INPUTS_PER_BATCH);
    yield batch.map((input) => ({ input: encodeInert(input, "input"), ambient: undefined }));
  }
}

async function playOn(replay: Replay, retake: Retake, options: ForkOptions): Promise<void> {
  const { edit, inputs, tick } = options;
  const { run } = retake;
  let firstWriteTick: number | undefined;
  for await (const records of recordsAfter(replay, options)) {
    for (const { input, ambient, write } of records) {
      if (write) firstWriteTick ??= run.tick + 1;
      const edited = edit ? encodeInert(edit(run.tick + 1, decodeInert(input)), "input") : input;
      if (!retake.step({ input: edited, ambient })) break;
    }
    if (run.failure) break;
    await reportProgress(
      options,
      run.tick - replay.firstTick,
      (inputs ? tick + inputs.length : replay.lastTick) - replay.firstTick,
    );
  }
  if (firstWriteTick === undefined) return;
  options.onNotice?.(
    `The game wrote to the state between steps, first before tick ${firstWriteTick}. The fork has no such writes.`,
  );
}

/**
 * Goes on from a tick with other inputs or other code, and gives the new replay. It holds the shared ticks too
 * where the code reproduces them. Each tick gets the ambient values that the replay has for it.
 */
export async function fork(replay: Replay, options: ForkOptions): Promise<Uint8Array<ArrayBuffer>> {
  const { tick, liveMath, cut } = options;
  replay.assertTick(tick);
  const code = options.code ?? (await codeFor(replay));
  const retaking = { fork: { tick }, liveMath, states: options.states };
  let retake = cut && tick > replay.firstTick ? undefined : await retakeUpTo(replay, code, retaking, options);
  if (!retake) {
    const from = await stateToGoOnFrom(replay, options);
    retake = await Retake.start(scriptOf(replay), code, { ...retaking, from });
    if (!cut)
      options.onNotice?.(
        `The code does not give the recorded ticks up to ${tick}, so the fork starts there, from the recorded run's state.`,
      );
  }
  await playOn(replay, retake, options);
  return retake.run.finish();
}
