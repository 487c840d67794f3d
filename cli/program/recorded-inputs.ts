import { decodeInert, type Replay, RetickError, type Seed } from "retick";
import { isReplayFile } from "../../toolchain/bundle/is-replay.ts";
import { readConfigFile, readInputsFile } from "../../toolchain/node/index.ts";
import { pack } from "../engines/transport.ts";
import type { RecordedValues } from "../jobs/recorded-values.ts";
import type { Invocation } from "./invocation.ts";
import { notice, oneLine } from "./terminal.ts";

type GivenInputs = Pick<RecordedValues, "encodedInputs"> & { inputs?: unknown[] };

/** The inputs of the ticks after `tick`, up to the last one, or to the one whose step threw. */
async function recordedInputsAfter(tick: number, replay: Replay, path: string): Promise<Uint8Array[]> {
  const { header, failure, tickRanges } = replay;
  const refuse = (fault: string): never => {
    throw new RetickError("bad-input", `${path} cannot give the inputs from tick ${tick + 1} on: ${fault}.`);
  };
  // No step led to a recording's first tick, but a dump's first line may have an input.
  if (replay.firstTick > (header.imported ? tick + 1 : tick))
    refuse(`it starts in mid-game, at tick ${replay.firstTick}`);
  if ((failure?.tick ?? replay.lastTick) <= tick) refuse(`it ends at tick ${replay.lastTick}`);
  const gapAt = tickRanges.findIndex(({ firstTick }) => firstTick > tick + 1);
  if (gapAt > 0) refuse(`the dump lacks tick ${Math.max(tick, tickRanges[gapAt - 1].lastTick) + 1}`);

  const inputs: Uint8Array[] = [];
  if (tick < replay.lastTick)
    for await (const records of replay.records(tick + 1)) for (const { input } of records) inputs.push(input);
  if (failure) inputs.push(failure.record.input);
  if (header.imported && inputs.every((input) => decodeInert(input) === undefined))
    refuse("the dump has no inputs");
  return inputs;
}

/** Reads `--inputs` for the ticks after `tick`. A replay gives its inputs of those same ticks, and is returned too. */
export async function readInputs(
  invocation: Invocation<{ inputs?: string }>,
  tick: number,
): Promise<GivenInputs & { replay?: Replay }> {
  const path = invocation.options.inputs;
  if (path === undefined) return {};
  if (!isReplayFile(path)) return { inputs: readInputsFile(invocation.noteInput(path)) };
  const { replay } = await invocation.openReplay(path, { builds: [] });
  return { encodedInputs: await recordedInputsAfter(tick, replay, path), replay };
}

export interface Play extends GivenInputs, RecordedValues {
  seed?: Seed;
  config?: unknown;
  /** Undefined without `--inputs`. */
  inputCount?: number;
}

/** Reads what a new run is given. A replay's inputs were meant for its seed and config, so those are the defaults. */
export async function readPlay(
  invocation: Invocation<{ inputs?: string; config?: string; seed?: Seed }>,
): Promise<Play> {
  const { inputs: path, config, seed } = invocation.options;
  const { replay, ...given } = await readInputs(invocation, 0);
  const play: Play = { ...given, seed, inputCount: (given.inputs ?? given.encodedInputs)?.length };
  if (config !== undefined) play.config = readConfigFile(invocation.noteInput(config));
  // A dump has neither.
  if (!replay || replay.header.imported) return play;
  const { header } = replay;
  if (!header.startsWithInit)
    throw new RetickError(
      "bad-input",
      `${path} starts from a state that was given to it, not from \`init\`, so its inputs do not fit a new run.`,
    );
  play.seed ??= header.seed;
  if (config === undefined) play.encodedConfig = pack(header.config);
  const defaults = [seed === undefined && "seed", config === undefined && "config"].filter(Boolean);
  if (defaults.length > 0)
    notice(oneLine(`Along with the inputs of ${path}, this uses its ${defaults.join(" and ")}.`));
  return play;
}
