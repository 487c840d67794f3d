import { InvalidArgumentError, Option } from "commander";
import { counted } from "#internal";
import type { Seed, StatesOption } from "retick";
import { isTrustedCode } from "../../toolchain/bundle/index.ts";
import { noticeUnwritableTrustStore } from "../engines/trust.ts";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import {
  assetOption,
  configOption,
  countOption,
  inputsOption,
  parseCount,
  seedOption,
} from "../program/options.ts";
import { type Play, readPlay } from "../program/recorded-inputs.ts";
import { notice, oneLine, writeError } from "../program/terminal.ts";
import { describeFailure, formatSize } from "../program/words.ts";
import { ENGINES, type Engine } from "../jobs/job.ts";
import type { RecordRequest } from "../jobs/record.ts";

const DEFAULT_TICK_COUNT = 600;

interface RecordOptions {
  output: string;
  seed?: Seed;
  ticks?: number;
  inputs?: string;
  config?: string;
  asset?: string[];
  states?: StatesOption;
  hashEvery?: number | "auto";
  keyframeEvery?: number;
  code: boolean;
  sources: boolean;
  engine?: Engine;
}

function parseStates(text: string): StatesOption {
  if (text === "all" || text === "keyframes") return text;
  if (text.startsWith("last:")) return { last: parseCount(text.slice("last:".length), 1) };
  throw new InvalidArgumentError("Choose keyframes, all or last:N, as in last:300.");
}

function parseHashEvery(text: string): number | "auto" {
  if (text === "auto") return text;
  if (Number.isNaN(Number(text))) throw new InvalidArgumentError("Give a whole number from 1 up, or auto.");
  return parseCount(text, 1);
}

function requestOf(invocation: Invocation<RecordOptions>, { inputCount, ...play }: Play): RecordRequest {
  const { ticks, states, hashEvery, keyframeEvery, code, sources } = invocation.options;
  return {
    ...{ ...play, states, hashEvery, keyframeEvery },
    tickCount: ticks ?? inputCount ?? DEFAULT_TICK_COUNT,
    assets: invocation.readAssets(invocation.options.asset),
    omitsCode: !code,
    omitsSources: !sources,
  };
}

export const recordCommand = defineCommand({
  name: "record",
  summary: "run a simulation without a window and record it",
  details:
    "Without --inputs, the simulation's bot plays. If a step throws, it saves the replay and exits with code 2.",
  examples: [
    "record game.ts --seed 7 --ticks 3600 -o run.replay",
    "record game.ts --inputs keys.jsonl -o run.replay",
  ],
  arguments: { "<simulation>": "a TypeScript or JavaScript file whose default export is a simulation" },
  writesReplay: true,
  options: [
    seedOption(),
    countOption(
      "--ticks <n>",
      `how many ticks to run (default: the number of inputs, or ${DEFAULT_TICK_COUNT})`,
    ),
    inputsOption(),
    configOption(),
    assetOption(),
    new Option(
      "--states <which>",
      "which states to store: keyframes (default), all, or last:N for the N before an error",
    ).argParser(parseStates),
    new Option(
      "--hash-every <n>",
      "hash only every nth tick, or auto to keep hashing under a fifth of the step's time",
    ).argParser(parseHashEvery),
    countOption(
      "--keyframe-every <n>",
      "ticks between keyframes (default: chosen from the step's cost and the state's size)",
      1,
    ),
    new Option("--no-code", "leave the simulation's code out of the replay"),
    new Option("--no-sources", "leave the source text out of the replay"),
    new Option("--engine <engine>", "the JS engine to run on (default: v8)").choices(ENGINES),
  ],
  async run(invocation: Invocation<RecordOptions>, simulationFile: string) {
    const { output, engine } = invocation.options;
    const play = await readPlay(invocation);
    const { inputCount } = play;
    const request = requestOf(invocation, play);
    const runner = await invocation.openSimulation(simulationFile);
    if (!isTrustedCode(runner.code!.code)) noticeUnwritableTrustStore();
    let bytes = 0;
    let path = output;
    const { name, ticks, hasBot, failure, stopReason } = await invocation.streamFile(output, async (file) => {
      const write = (chunk: Uint8Array): void => {
        file.write(chunk);
        bytes += chunk.length;
      };
      const result = await runner.run("record", request, {
        label: "Recording",
        engine,
        write,
        inThread: file.inThread,
      });
      if (result.stopReason !== undefined) path = file.spareOlderFile();
      return result;
    });
    if (inputCount !== undefined && inputCount < (failure?.tick ?? ticks)) {
      notice(
        `The inputs end at tick ${inputCount}. After that, ${hasBot ? "the bot plays" : "every input is null"}.`,
      );
    }
    if (failure)
      writeError(
        `error: ${describeFailure(failure)}\nThe replay was saved up to that tick, including the input that caused the error.\n`,
      );
    if (failure && !hasBot && inputCount === undefined)
      notice("The simulation has no `bot`, so every input was null. Use --inputs to give others.");
    if (stopReason !== undefined)
      writeError(
        `error: Tick ${ticks + 1}: ${oneLine(stopReason)}\nThe recording stopped there. The ticks before it were saved.\n`,
      );
    invocation.report({
      json: { file: path, name, ticks, bytes, failure: failure ?? null, stopReason: stopReason ?? null },
      text: oneLine(`Recorded ${counted(ticks, "tick")} of ${name} to ${path} (${formatSize(bytes)}).`),
    });
    return failure || stopReason !== undefined ? 2 : 0;
  },
});
