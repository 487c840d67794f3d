import { parsePath, toJson } from "retick";
import type { Call } from "../frame/call.ts";
import { defineCommand } from "../frame/command.ts";
import { countOption } from "../frame/options.ts";
import { paragraphs, sourceJson, sourceLines } from "../frame/source-text.ts";

export const blameCommand = defineCommand({
  name: "blame",
  summary: "find the tick, line and call stack of the write that gave a field its value",
  details: "Exit code 1 means that the re-simulated states do not match the recorded hashes.",
  examples: ["blame run.replay 'units[id=42].hp' --tick 4812"],
  arguments: { "<file>": "a replay", "<path>": "a field of the state, or $random" },
  runsReplays: true,
  options: [countOption("--tick <n>", "look back from this tick (default: the last)")],
  async run(call: Call<{ tick?: number }>, file: string, path: string) {
    parsePath(path);
    const session = await call.openReplays([file]);
    const [replay] = session.replays;
    const { tick = replay.lastTick } = call.options;
    replay.assertTick(tick);
    const found = await session.run("blame", { path, tick }, { label: "Tracing" });
    call.report({
      json: {
        ...found,
        oldValue: toJson(found.oldValue),
        newValue: toJson(found.newValue),
        ...sourceJson(found),
      },
      text: paragraphs(found.sentences, sourceLines(found)),
    });
    return found.status === "mismatch" ? 1 : 0;
  },
});
