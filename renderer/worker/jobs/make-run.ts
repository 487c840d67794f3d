import { parseSeed, recordHeadless } from "#internal";
import { fork, fromJson, messageOf, RetickError, type ForkOptions, type SimulationBundle } from "retick";
import type { AssetTable, MadeRun } from "../../protocol/made-run.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { RecordSettings, TickRange } from "../../protocol/views.ts";
import { openReplay } from "../replays.ts";

interface BuildRequest {
  built: SimulationBundle;
  assets: AssetTable;
}

const bundleOf = ({ code, sourceMap, hash }: SimulationBundle): SimulationBundle => ({
  code,
  sourceMap,
  hash,
});

/** Makes a run, or stops early with the names of the assets that it asked for and the table lacks. */
async function withAssets(
  assets: AssetTable,
  { signal, onProgress }: MethodContext<never>,
  make: (options: Pick<ForkOptions, "readAsset" | "signal" | "onProgress">) => Promise<Uint8Array>,
): Promise<MadeRun> {
  const needed = new Set<string>();
  const readAsset = (name: string): Uint8Array | undefined => {
    const asset = assets.get(name);
    if (typeof asset === "string") throw new RetickError("bad-input", asset);
    if (!assets.has(name)) needed.add(name);
    return asset;
  };
  const untilNeeded = {
    get aborted() {
      return signal.aborted || needed.size > 0;
    },
  };
  try {
    const bytes = await make({ readAsset, signal: untilNeeded, onProgress });
    if (needed.size === 0) return { bytes };
  } catch (error) {
    if (signal.aborted || needed.size === 0) throw error;
  }
  return { neededAssets: [...needed] };
}

function parseJson(text: string, what: string): unknown {
  try {
    return fromJson(JSON.parse(text));
  } catch (error) {
    throw new RetickError("bad-input", `The ${what} is not valid JSON: ${messageOf(error)}`);
  }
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
  { replay: ref, built, assets }: BuildRequest & { replay: ReplayRef },
  context: MethodContext<string>,
): Promise<MadeRun> {
  const replay = await openReplay(ref);
  const request = { tick: replay.firstTick, code: bundleOf(built), onNotice: context.send };
  return withAssets(assets, context, (options) => fork(replay, { ...request, ...options }));
}

export function record(
  { built, assets, settings }: BuildRequest & { settings: RecordSettings },
  context: MethodContext,
): Promise<MadeRun> {
  const request = {
    seed: parseSeed(settings.seed),
    config: parseJson(settings.config.trim() || "{}", "config"),
    states: settings.allStates ? "all" : "keyframes",
    tickCount: settings.tickCount,
  } as const;
  return withAssets(assets, context, async (options) => {
    const { run, bytes } = await recordHeadless(bundleOf(built), { ...request, ...options });
    if (run.sinkError) throw run.sinkError;
    return bytes!;
  });
}
