import { realpathSync } from "node:fs";
import { type Grouping, groupRuns, shortNames } from "#internal";
import { isRetickError, RetickError } from "retick";
import { describeChoice, isFolder, matchIn } from "../../host/match-folder.ts";
import type { ReplayFile } from "../../toolchain/node/index.ts";
import type { Invocation } from "./invocation.ts";
import type { JobRunner } from "./job-runner.ts";
import { withProgress } from "./progress.ts";
import { notice, oneLine } from "./terminal.ts";

export interface Match {
  /** Those that opened, in the order of `grouping.runs`. */
  paths: string[];
  grouping: Grouping;
  unopened: { file: string; error: string }[];
  /** For jobs on some of the runs. Only their code is judged, and only they go to the sandbox. */
  runnerFor(runs: readonly number[]): Promise<JobRunner>;
}

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    // Opening it gives the reason.
    return path;
  }
}

/** Whether the arguments name a whole match, rather than one replay or a pair. */
export const namesMatch = (paths: readonly string[]): boolean => paths.length > 2 || paths.some(isFolder);

/** The replays in a folder. For a collector's folder, those of its newest match. */
export function filesIn(folder: string): string[] {
  const match = matchIn(folder);
  const choice = describeChoice(folder, match);
  if (choice) notice(oneLine(choice));
  return match.paths;
}

/** Each file once, since a file that was named twice would count twice towards a majority. */
export function filesOfMatch(paths: readonly string[]): string[] {
  const files = new Map<string, string>();
  for (const path of paths) {
    const found = isFolder(path) ? filesIn(path) : [path];
    if (found.length === 0) throw new RetickError("bad-input", `There is no .replay file in ${path}.`);
    for (const file of found) if (!files.has(realPathOf(file))) files.set(realPathOf(file), file);
  }
  return [...files.values()];
}

/** Opens the files that can be opened, and groups them. That runs no code, so it needs no sandbox. */
export async function openMatch(invocation: Invocation, given: readonly string[]): Promise<Match> {
  const paths: string[] = [];
  const files: ReplayFile[] = [];
  const unopened: Match["unopened"] = [];
  for (const path of given) {
    // Outside the `try`: an output that would replace one of the files ends the command.
    invocation.noteInput(path);
    try {
      files.push(await invocation.openReplay(path));
      paths.push(path);
    } catch (error) {
      if (!isRetickError(error)) throw error;
      unopened.push({ file: path, error: error.message });
    }
  }
  if (files.length < 2) {
    const reasons = unopened.map(({ error }) => error).join(" ");
    throw new RetickError(
      "bad-input",
      `Fewer than two replays could be opened, so there is nothing to compare. ${reasons}`.trim(),
    );
  }
  const runs = shortNames(paths).map((name, at) => ({ name, replay: files[at].replay }));
  const grouping = await withProgress("Comparing hashes", (onProgress) =>
    groupRuns(runs, { onProgress, unopened: unopened.map(({ error }) => error) }),
  );
  return {
    ...{ paths, grouping, unopened },
    runnerFor: (chosen) =>
      invocation.runnerFor(
        chosen.map((run) => paths[run]),
        chosen.map((run) => files[run]),
      ),
  };
}
