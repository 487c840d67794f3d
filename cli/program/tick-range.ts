import type { Option } from "commander";
import { RetickError } from "retick";
import { countOption } from "./options.ts";
import type { JobRunner } from "./job-runner.ts";
import { notice } from "./terminal.ts";

export interface TickRangeOptions {
  from?: number;
  to?: number;
}

export const tickRangeOptions = (): Option[] => [
  countOption("--from <n>", "the first tick to look at"),
  countOption("--to <n>", "the last tick to look at"),
];

export function tickRangeOf(
  { replays: [replay], code }: JobRunner,
  { from, to }: TickRangeOptions,
): TickRangeOptions {
  for (const tick of [from, to]) if (tick !== undefined) replay.assertTick(tick);
  if (from !== undefined && to !== undefined && from > to) {
    throw new RetickError(
      "tick-range",
      `--from ${from} is after --to ${to}. Give the earlier tick as --from.`,
    );
  }
  if (!code && !replay.hasCode && replay.header.states !== "all") {
    notice(
      "The replay holds no code, so only its recorded states can be read. Pass the simulation with --sim.",
    );
  }
  return { from, to };
}

/** Tells of the first tick whose state is not the one that happened, and gives whether there is one. */
export function noticeMismatch(rows: readonly { tick: number; status: string }[]): boolean {
  const first = rows.find(({ status }) => status === "mismatch");
  if (first)
    notice(
      `Tick ${first.tick} does not match its recorded hash: a "mismatch" is not what happened. \`retick explain\` says why.`,
    );
  return first !== undefined;
}
