import { InvalidArgumentError, Option } from "commander";
import { parsePath, toJson, type WhyAnchor, type WhyStep } from "retick";
import { defineCommand } from "../program/command.ts";
import type { Invocation } from "../program/invocation.ts";
import { countOption } from "../program/options.ts";
import { withRemedy } from "../program/remedies.ts";
import { paragraphs } from "../program/source-text.ts";

interface WhyOptions {
  tick?: number;
  depth?: number;
  limit?: number;
  follow?: WhyAnchor;
}

const MAX_SHOWN_CONDITIONS = 3;
/** Deeper steps indent no further. */
const MAX_INDENT = 24;
const LABELS: Partial<Record<WhyStep["kind"], string>> = {
  input: "an input",
  config: "the config",
  random: "a random draw",
  ambient: "an ambient value",
  constant: "a constant",
  lost: "cannot be traced further",
};

const anchorText = ({ tick, event, hasHeap, followsPlace }: WhyAnchor): string =>
  `${tick}.${event}${hasHeap ? "h" : ""}${followsPlace ? "p" : ""}`;

function parseAnchor(text: string): WhyAnchor {
  const [, tick, event, heap, place] = /^(\d+)\.(\d+)(h?)(p?)$/.exec(text) ?? [];
  if (tick === undefined)
    throw new InvalidArgumentError(
      "Give a mark from the output of an earlier `retick why`, such as 4812.310.",
    );
  return { tick: Number(tick), event: Number(event), hasHeap: heap !== "", followsPlace: place !== "" };
}

/** Lists each step once, under the first step that used its value. */
function treeLines(steps: readonly WhyStep[]): string[] {
  const lines: string[] = [];
  const shown = new Set<WhyStep>();
  const pending = steps.slice(0, 1).map((step) => ({ step, level: 0 }));
  for (let next; (next = pending.pop());) {
    const { step, level } = next;
    const { kind, path, text, tick, source, code, branches, note, more } = step;
    const indent = "  ".repeat(Math.min(level, MAX_INDENT));
    const facts = [
      LABELS[kind],
      kind !== "constant" && `tick ${tick}`,
      source && `${source.file}:${source.line}`,
    ];
    lines.push(
      `${indent}${path} = ${text}  (${shown.has(step) ? "see above" : facts.filter(Boolean).join(", ")})`,
    );
    if (shown.has(step)) continue;
    shown.add(step);
    const conditions = branches
      .filter((branch) => branch.kind === "condition")
      .slice(0, MAX_SHOWN_CONDITIONS);
    const details = [
      kind === "write" && code,
      ...conditions.map(
        (branch) => `because ${branch.code} was ${branch.text}  [${anchorText(branch.anchor)}]`,
      ),
      note,
      more && `and more  [${anchorText(more)}]`,
    ];
    for (const detail of details) if (detail) lines.push(`${indent}| ${detail}`);
    pending.push(...step.fedBy.toReversed().map((index) => ({ step: steps[index], level: level + 1 })));
  }
  return lines;
}

export const whyCommand = defineCommand({
  name: "why",
  summary: "trace a field's value back through the writes that produced it",
  details:
    "Under each write, it lists the values that the write used, back to inputs, random draws, ambient values, " +
    "the config and constants. It also shows the conditions that led to a write, each with a [mark] that you " +
    "can pass to --follow. Exit code 1 means that the re-simulated states do not match the recorded hashes.",
  examples: [
    "why run.replay 'units[id=42].hp' --tick 4812",
    "why run.replay 'units[id=42].hp' --follow 4812.310",
  ],
  arguments: { "<file>": "a replay", "<path>": "a field of the state, or one under $live or $vars" },
  runsReplays: true,
  options: [
    countOption("--tick <n>", "trace backward from this tick (default: the last tick)"),
    countOption("--depth <n>", "how many writes to trace back (default: 10)"),
    countOption("--limit <n>", "list at most this many steps (default: 200)", 1),
    new Option("--follow <mark>", "continue the trace from a [mark] in an earlier result").argParser(
      parseAnchor,
    ),
  ],
  async run(invocation: Invocation<WhyOptions>, file: string, path: string) {
    parsePath(path);
    const runner = await invocation.openReplays([file]);
    const [replay] = runner.replays;
    const { tick = replay.lastTick, depth, limit, follow: from } = invocation.options;
    replay.assertTick(tick);
    const { steps, status, notices } = await runner.run(
      "why",
      { path, tick, depth, limit, from },
      { label: "Tracing", inThread: true },
    );
    if (status === "mismatch") notices.push(withRemedy(notices.pop()!, "explain"));
    const hasMarks = steps.some(
      ({ more, branches }) => more ?? branches.some(({ kind }) => kind === "condition"),
    );
    invocation.report({
      json: {
        steps: steps.map((step) => ({ ...step, value: toJson(step.value), source: step.source ?? null })),
        status,
        notices,
      },
      text: paragraphs(treeLines(steps), [
        ...notices,
        ...(hasMarks ? ["To continue the trace from a [mark], pass it to --follow."] : []),
      ]),
    });
    return status === "mismatch" ? 1 : 0;
  },
});
