import { Option } from "commander";
import { formatValue, parsePath, ROOT_PATH, shownStateOf, toJson, valueAtPath } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { SANDBOX_DOUBT } from "../program/job-runner.ts";
import { notice, oneLine } from "../program/terminal.ts";

const MISMATCH =
  "This is not the state that happened: its hash is not the recorded one. `retick explain` says why.";

export const stateCommand = defineCommand({
  name: "state",
  summary: "print the state of a tick",
  details: "Exit code 1 means that the re-simulated state does not match the recorded hash.",
  examples: ["state run.replay --tick 4812 --path 'units[id=42].hp'"],
  arguments: { "<file>": "a replay" },
  runsReplays: true,
  options: [
    countOption("--tick <n>", "the tick (default: the last)"),
    new Option("--path <path>", "print only this part of the state"),
  ],
  async run(invocation: Invocation<{ tick?: number; path?: string }>, file: string) {
    const { path, json } = invocation.options;
    const segments = parsePath(path ?? ROOT_PATH);
    const runner = await invocation.openReplays([file]);
    const [replay] = runner.replays;
    const { tick = replay.lastTick } = invocation.options;
    replay.assertTick(tick);
    const { snapshot, status, notices } = await runner.run("state", { tick }, { label: "Seeking" });
    for (const text of notices) notice(oneLine(text));
    if (status === "mismatch") notice(MISMATCH);
    if (status === "mismatch" && runner.engine === "quickjs") notice(SANDBOX_DOUBT);
    const value = valueAtPath(shownStateOf(snapshot), segments);
    invocation.report(
      json
        ? { json: { tick, status, engine: runner.engine, path, state: toJson(value) }, text: "" }
        : { text: `Tick ${tick}, ${status}\n${formatValue(value)}` },
    );
    return status === "mismatch" ? 1 : 0;
  },
});
