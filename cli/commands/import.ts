import { Option } from "commander";
import { counted } from "#internal";
import { importDumpFile } from "../../toolchain/node/import-dump.ts";
import { defineCommand } from "../program/command.ts";
import type { Invocation } from "../program/invocation.ts";
import { amountOption, listOption } from "../program/options.ts";
import { withProgress } from "../program/progress.ts";
import { notice, oneLine } from "../program/terminal.ts";
import { formatSize } from "../program/words.ts";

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
    'The dump is JSON Lines: one object per line, with "tick" and "state", and optionally "input" and "events". ' +
    "Ticks must increase, and may have gaps. Integers of any size stay exact.",
  examples: [
    "import server.jsonl -o server.replay",
    "import server.jsonl --fixed 'units[*].pos' -o server.replay",
  ],
  arguments: { "<dump>": "a JSON Lines file" },
  writesReplay: true,
  options: [
    listOption(
      "--fixed <path>",
      "show the integers at and under this path as Q32.32 fixed-point; * matches one path segment, and ** any number",
    ),
    listOption("--key <field>", "a field other than id that identifies list elements"),
    amountOption("--tick-rate <n>", "ticks per second (default: 60)"),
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
    const missingTicks = lastTick + 1 - firstTick - stateCount;
    const gaps = missingTicks > 0 ? `, with ${missingTicks} missing in between` : "";
    invocation.report({
      json: { file: output, ticks: stateCount, firstTick, lastTick, missingTicks, bytes, notices },
      text: oneLine(
        `Wrote ${output}: ${counted(stateCount, "tick")} from ${firstTick} to ${lastTick}${gaps} (${formatSize(bytes)}).`,
      ),
    });
    return 0;
  },
});
