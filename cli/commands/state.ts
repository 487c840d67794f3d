import { Option } from "commander";
import { type UnhashedAnswer, VARIABLES_PATH } from "#internal";
import {
  appendSegment,
  childrenOf,
  describeValue,
  formatPath,
  formatValue,
  parsePath,
  ROOT_PATH,
  shownStateOf,
  toJson,
  valueAtPath,
} from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { SANDBOX_DOUBT } from "../program/job-runner.ts";
import { notice, oneLine } from "../program/terminal.ts";

const MISMATCH =
  "The game never had this state: its hash does not match the recorded one. `retick explain` says why.";

const MAX_LISTED_MEMBERS = 100;

/** An object may lead back into the whole state, so only its preview is given. */
function jsonOf({ path, value }: UnhashedAnswer["members"][number]): object {
  const isSingle = typeof value !== "object" || value === null;
  return isSingle ? { path, value: toJson(value) } : { path, preview: describeValue(value).preview };
}

function linesOf(members: UnhashedAnswer["members"]): string[] {
  const lines = members
    .slice(0, MAX_LISTED_MEMBERS)
    .map(({ path, value }) => `  ${path}  ${describeValue(value).preview}`);
  if (members.length > lines.length)
    lines.push(`  and ${members.length - lines.length} more; --path narrows the list`);
  return lines.length > 0 ? ["Not hashed:", ...lines] : [];
}

function overviewOf(variables: unknown): string[] {
  return childrenOf(variables).map(
    ({ segment, value }) => `${appendSegment(VARIABLES_PATH, segment)}  ${describeValue(value).preview}`,
  );
}

export const stateCommand = defineCommand({
  name: "state",
  summary: "print the state of a tick",
  details:
    "--path can also show values that are not hashed: private and ignored fields, $live for the state that " +
    "inspect or save reads, and $vars for the variables of modules and closures. Exit code 1 means that the " +
    "re-simulated state does not match the recorded hash.",
  examples: ["state run.replay --tick 4812 --path 'units[id=42].hp'", "state run.replay --path '$vars'"],
  arguments: { "<file>": "a replay" },
  runsReplays: true,
  options: [
    countOption("--tick <n>", "the tick to print (default: the last tick)"),
    new Option("--path <path>", "print only this part of the state"),
  ],
  async run(invocation: Invocation<{ tick?: number; path?: string }>, file: string) {
    const { path, json } = invocation.options;
    const segments = parsePath(path ?? ROOT_PATH);
    const runner = await invocation.openReplays([file]);
    const [replay] = runner.replays;
    const { tick = replay.lastTick } = invocation.options;
    replay.assertTick(tick);
    const { snapshot, status, notices, own, members } = await runner.run(
      "state",
      { tick, path: path ?? ROOT_PATH },
      { label: "Seeking" },
    );
    for (const text of notices) notice(oneLine(text));
    if (status === "mismatch") notice(MISMATCH);
    if (status === "mismatch" && runner.engine === "quickjs") notice(SANDBOX_DOUBT);
    const value = own ? own.value : valueAtPath(shownStateOf(snapshot), segments);
    const marks = {
      ...(own && { hashed: false }),
      ...(members.length > 0 && { unhashed: members.map(jsonOf) }),
    };
    const heading = `Tick ${tick}, ${status}${own ? ", not hashed" : ""}`;
    // The variables of a game and its libraries can hold megabytes, so each gets one line.
    const isOverview = own && formatPath(segments) === VARIABLES_PATH;
    const body = (): string[] => (isOverview ? overviewOf(value) : [formatValue(value), ...linesOf(members)]);
    invocation.report(
      json
        ? { json: { tick, status, engine: runner.engine, path, state: toJson(value), ...marks }, text: "" }
        : { text: [heading, ...body()].join("\n") },
    );
    return status === "mismatch" ? 1 : 0;
  },
});
