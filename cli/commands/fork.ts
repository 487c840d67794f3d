import { Option } from "commander";
import { Replay } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption, inputsOption } from "../program/options.ts";
import { readInputs } from "../program/recorded-inputs.ts";
import { notice, oneLine, writeError } from "../program/terminal.ts";
import { describeFailure } from "../program/words.ts";

interface ForkOptions {
  output: string;
  tick?: number;
  inputs?: string;
  cut?: boolean;
}

export const forkCommand = defineCommand({
  name: "fork",
  summary: "continue from a tick with different inputs or code, and save a new replay",
  details:
    "The first entry of --inputs is for the tick after --tick, and the fork ends after the last entry. A " +
    "replay as --inputs gives its inputs of the same ticks. Without --inputs, it uses the recorded inputs. If " +
    "a step throws, it saves the replay and exits with code 2.",
  examples: [
    "fork run.replay --tick 4800 --inputs retreat.jsonl -o retreat.replay",
    "fork run.replay --tick 4800 --sim fixed.ts -o fixed.replay",
  ],
  arguments: { "<file>": "a replay" },
  runsReplays: true,
  writesReplay: true,
  options: [
    countOption("--tick <n>", "the last tick to keep (default: the first tick)"),
    inputsOption(),
    new Option("--cut", "leave the ticks before --tick out of the new file"),
  ],
  async run(invocation: Invocation<ForkOptions>, file: string) {
    const { output, cut } = invocation.options;
    const runner = await invocation.openReplays([file]);
    const { tick = runner.replays[0].firstTick } = invocation.options;
    runner.replays[0].assertTick(tick);
    const { inputs, encodedInputs } = await readInputs(invocation, tick);
    const request = {
      tick,
      inputs,
      encodedInputs,
      cut,
      runsOwnCode: await invocation.trustsCodeOf(runner.replays),
    };
    const { bytes, notices } = await runner.run("fork", request, { label: "Forking" });
    const { firstTick, lastTick, failure } = await Replay.open(bytes);
    invocation.writeFile(output, bytes);
    for (const text of notices) notice(oneLine(text));
    if (failure)
      writeError(
        `error: ${describeFailure(failure)}\nThe fork was saved up to that tick, including the input that caused the error.\n`,
      );
    invocation.report({
      json: { file: output, tick, firstTick, lastTick, failed: failure !== undefined },
      text: oneLine(`Forked at tick ${tick} to ${output}, which has ticks ${firstTick} to ${lastTick}.`),
    });
    return failure ? 2 : 0;
  },
});
