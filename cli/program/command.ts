import type { Option } from "commander";
import type { Invocation } from "./invocation.ts";

/** As with diff(1): 0 for the same or nothing found, 1 for a difference or a finding, 2 for trouble. */
export type ExitCode = 0 | 1 | 2;

export interface CommandSpec<Options, Args extends unknown[]> {
  name: string;
  summary: string;
  /** More for `--help`, such as what the exit codes mean. */
  details?: string;
  /** Whole command lines, without the leading "retick". */
  examples: readonly string[];
  /** By commander's syntax, such as `<file>` or `[files...]`. */
  arguments: Readonly<Record<string, string>>;
  /** Besides `--json` and `-o`, which every command has. */
  options?: readonly Option[];
  /** Adds `--sim`, `--builds`, `--trust` and `--time-limit`. */
  runsReplays?: boolean;
  /** `-o` is then required and names the new replay; the report goes to standard output. */
  writesReplay?: boolean;
  run(invocation: Invocation<Options>, ...args: Args): Promise<ExitCode>;
}

export type AnyCommand = CommandSpec<never, never>;

export function defineCommand<Options, Args extends unknown[]>(spec: CommandSpec<Options, Args>): AnyCommand {
  return spec as unknown as AnyCommand;
}
