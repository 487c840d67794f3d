import { Option } from "commander";
import { importDumpFile } from "../../toolchain/node/import-dump.ts";
import { defineCommand } from "../program/command.ts";
import type { Invocation } from "../program/invocation.ts";
import { amountOption, listOption } from "../program/options.ts";
import { withProgress } from "../program/progress.ts";
import { notice, oneLine } from "../program/terminal.ts";
import { counted, formatSize } from "../program/words.ts";

interface ImportCommandOptions {
  output: string;
  fixed?: string[];
  key?: string[];
  tickRate?: number;
  name?: string;
}

export const importCommand = defineCommand({
  name: "import",
  summary: "turn a dump of states, from a game in any language, into a replay",
  details:
    'The dump is JSON Lines: one object a line, with "tick" and "state", and perhaps "input" and "events". Ticks ' +
    "must rise, and may have gaps. Integers stay exact at any size.",
  examples: [
    "import server.jsonl -o server.replay",
    "import server.jsonl --fixed 'units[*].pos' -o server.replay",
  ],
  arguments: { "<dump>": "a JSON Lines file" },
  writesReplay: true,
  options: [
    listOption(
      "--fixed <path>",
      "show the integers at and under a path as Q32.32; * is any one step, ** any number",
    ),
    listOption("--key <field>", "a field besides id by which the elements of lists go"),
    amountOption("--tick-rate <n>", "ticks a second (default: 60)"),
    new Option("--name <name>", "the game's name"),
  ],
  async run(invocation: Invocation<ImportCommandOptions>, dump: string) {
    const { output, fixed, key: keys, tickRate, name } = invocation.options;
    invocation.noteInput(dump);
    let bytes = 0;
    const { firstTick, lastTick, stateCount, notices } = await invocation.streamFile(output, (file) => {
      const write = (part: Uint8Array): void => {
        file.write(part);
        bytes += part.length;
      };
      return withProgress("Importing", (onProgress) =>
        importDumpFile(dump, { fixed, keys, tickRate, name, write, onProgress }),
      );
    });
    for (const text of notices) notice(oneLine(text));
    const lackingTicks = lastTick + 1 - firstTick - stateCount;
    const lacking = lackingTicks > 0 ? `; the dump lacks ${lackingTicks} between` : "";
    invocation.report({
      json: { file: output, ticks: stateCount, firstTick, lastTick, lackingTicks, bytes, notices },
      text: oneLine(
        `Wrote ${output}: ${counted(stateCount, "tick")} from ${firstTick} to ${lastTick}${lacking} (${formatSize(bytes)}).`,
      ),
    });
    return 0;
  },
});
