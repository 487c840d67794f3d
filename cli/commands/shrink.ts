import { Option } from "commander";
import { counted } from "#internal";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { paragraphs } from "../program/source-text.ts";
import { notice } from "../program/terminal.ts";

interface ShrinkOptions {
  output: string;
  invariant?: string;
  maxSteps?: number;
}

export const shrinkCommand = defineCommand({
  name: "shrink",
  summary: "reduce a replay that throws or breaks an invariant to as few ticks and inputs as possible",
  details: "The new replay fails in the same way: it throws at the same line, or breaks the same invariant.",
  examples: ["shrink crash.replay -o small.replay"],
  arguments: { "<file>": "a replay" },
  runsReplays: true,
  writesReplay: true,
  options: [
    new Option(
      "--invariant <name>",
      "the invariant that must still break (default: keep the thrown error, or else the first broken invariant)",
    ),
    countOption("--max-steps <n>", "roughly how many steps the search may simulate", 1),
  ],
  async run(invocation: Invocation<ShrinkOptions>, file: string) {
    const { output, invariant, maxSteps } = invocation.options;
    const runner = await invocation.openReplays([file]);
    const { bytes, ...result } = await runner.run("shrink", { invariant, maxSteps }, { label: "Shrinking" });
    const { goal, before, after, firstTick, isMinimal } = result;
    invocation.writeFile(output, bytes);
    if (!isMinimal)
      notice("The search reached its step limit. A higher --max-steps may give a smaller replay.");
    if (firstTick > runner.replays[0].firstTick)
      notice(`The failure needs many ticks, so the new replay starts from the state of tick ${firstTick}.`);
    const sizeOf = ({ tickCount, inputCount }: typeof after): string =>
      `${counted(tickCount, "tick")} with ${counted(inputCount, "input")}`;
    const failure = goal.kind === "error" ? `throws ${goal.name}` : `breaks the invariant "${goal.name}"`;
    invocation.report({
      json: { file: output, ticks: after.tickCount, ...result },
      text: paragraphs([`Shrank ${sizeOf(before)} to ${sizeOf(after)}. ${output} still ${failure}.`]),
    });
    return 0;
  },
});
