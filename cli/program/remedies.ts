import { isRetickError, messageOf, type RemedyCode } from "retick";

const REMEDIES: Record<RemedyCode, string> = {
  "give-code": "Pass the simulation with --sim, or add it with `retick attach`.",
  "give-build": "Add that build's code with `retick attach`, then run `retick explain` again.",
  "trust-code": "Pass --trust, or leave out --sim, so that the replay's own code can run.",
  "give-asset":
    "Put the asset next to the simulation file, where `record`, `check` and `fork --sim` look for it. `record` and `check` also take --asset.",
  "import-dump": "Convert it to a replay with `retick import DUMP -o run.replay`.",
  explain: "`retick explain` says why.",
};

/** Adds what to do about it, in terms of flags and commands. The code may come from the sandbox. */
export function withRemedy(text: string, code: RemedyCode | undefined): string {
  return code !== undefined && Object.hasOwn(REMEDIES, code) ? `${text} ${REMEDIES[code]}`.trim() : text;
}

export function describeError(error: unknown): string {
  return withRemedy(messageOf(error), isRetickError(error) ? error.remedyCode : undefined);
}

/** For a file that was given where no script belongs. Empty unless it is named like one. */
export function adviceOnScript(path: string): string {
  return /\.[cm]?[jt]sx?$/i.test(path) ? `If it is the simulation, pass it as --sim ${path}.` : "";
}
