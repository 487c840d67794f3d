import type { Option } from "commander";
import { RetickError, type Searched } from "retick";
import { countOption } from "./options.ts";
import type { JobRunner } from "./job-runner.ts";
import { withRemedy } from "./remedies.ts";

export interface TickRangeOptions {
  from?: number;
  to?: number;
}

export const tickRangeOptions = (): Option[] => [
  countOption("--from <n>", "the first tick to look at"),
  countOption("--to <n>", "the last tick to look at"),
];

export function tickRangeOf(
  { replays: [replay] }: JobRunner,
  { from, to }: TickRangeOptions,
): TickRangeOptions {
  for (const tick of [from, to]) if (tick !== undefined) replay.assertTick(tick);
  if (from !== undefined && to !== undefined && from > to) {
    throw new RetickError(
      "tick-range",
      `--from ${from} is after --to ${to}. Give the earlier tick as --from.`,
    );
  }
  return { from, to };
}

/** The notes on a search's result, with their remedy. Empty if there are none. */
export function caveatOf({ sentences, remedyCode }: Pick<Searched, "sentences" | "remedyCode">): string {
  return withRemedy(sentences.join(" "), remedyCode);
}
