import {
  fork,
  fromJson,
  loadSimulation,
  messageOf,
  RetickError,
  startRecording,
  type Seed,
  type SimulationBundle,
} from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { RecordSettings, TickRange } from "../../protocol/views.ts";
import { openReplay } from "../replays.ts";

type Build = SimulationBundle & { assets: Record<string, Uint8Array> };

const bundleOf = ({ code, sourceMap, hash }: Build): SimulationBundle => ({ code, sourceMap, hash });

function parseJson(text: string, what: string): unknown {
  try {
    return fromJson(JSON.parse(text));
  } catch (error) {
    throw new RetickError("bad-input", `The ${what} is not valid JSON: ${messageOf(error)}`);
  }
}

function seedOf(text: string): Seed {
  if (!/^-?\d+$/.test(text)) return text;
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

/** A branch that is later than this starts at its tick, instead of simulating all that came before again. */
const MAX_SHARED_TICKS = 18_000;

interface BranchRequest {
  replay: ReplayRef;
  /** The ticks that get the input. */
  range: TickRange;
  inputJson: string;
}

export async function branch(
  { replay: ref, range, inputJson }: BranchRequest,
  context: MethodContext<string>,
): Promise<Uint8Array> {
  const input = parseJson(inputJson, "input");
  const replay = await openReplay(ref);
  return fork(replay, {
    ...context,
    tick: range.firstTick - 1,
    edit: (tick, recorded) => (tick <= range.lastTick ? input : recorded),
    cut: replay.header.snapshots && range.firstTick - replay.firstTick > MAX_SHARED_TICKS,
    onNotice: context.send,
  });
}

export async function rerun(
  args: { replay: ReplayRef; built: Build },
  context: MethodContext<string>,
): Promise<Uint8Array> {
  const replay = await openReplay(args.replay);
  return fork(replay, {
    ...context,
    tick: replay.firstTick,
    code: bundleOf(args.built),
    onNotice: context.send,
  });
}

export async function record(
  { built, settings }: { built: Build; settings: RecordSettings },
  context: MethodContext,
): Promise<Uint8Array> {
  const run = await startRecording(await loadSimulation(bundleOf(built)), {
    seed: seedOf(settings.seed.trim()),
    config: parseJson(settings.config.trim() || "{}", "config"),
    states: settings.allStates ? "all" : "keyframes",
    readAsset: (name) => (Object.hasOwn(built.assets, name) ? built.assets[name] : undefined),
  });
  try {
    while (run.tick < settings.tickCount) {
      run.step(run.botInput());
      await context.onProgress(run.tick, settings.tickCount);
    }
  } catch (error) {
    // A step that throws is in the replay, which is the best way to look into it.
    if (!run.failure) throw error;
  }
  return run.finish();
}
