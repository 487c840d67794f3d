import { parsePath, toJson } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { withRemedy } from "../program/remedies.ts";
import { paragraphs, sourceJson, sourceLines } from "../program/source-text.ts";

export const blameCommand = defineCommand({
  name: "blame",
  summary: "find the tick, line and call stack of the write that gave a field its value",
  details:
    "Exit code 1 means that the field's values are not known, because they come from a re-simulation that does " +
    "not match the recorded hashes.",
  examples: ["blame run.replay 'units[id=42].hp' --tick 4812"],
  arguments: { "<file>": "a replay", "<path>": "a field of the state, or $random" },
  runsReplays: true,
  options: [countOption("--tick <n>", "search backward from this tick (default: the last tick)")],
  async run(invocation: Invocation<{ tick?: number }>, file: string, path: string) {
    parsePath(path);
    const runner = await invocation.openReplays([file]);
    const [replay] = runner.replays;
    const { tick = replay.lastTick } = invocation.options;
    replay.assertTick(tick);
    const found = await runner.run("blame", { path, tick }, { label: "Tracing" });
    const sentences = found.sentences.with(-1, withRemedy(found.sentences.at(-1)!, found.remedyCode));
    if (found.writer === "outside" && !found.source)
      sentences.push("To see whether that write caused a desync, run `retick explain`.");
    invocation.report({
      json: {
        ...found,
        sentences,
        oldValue: toJson(found.oldValue),
        newValue: toJson(found.newValue),
        ...sourceJson(found),
      },
      text: paragraphs(sentences, sourceLines(found)),
    });
    return found.status === "mismatch" ? 1 : 0;
  },
});
