import { isRetickError, messageOf, type RemedyCode } from "retick";

const REMEDIES: Record<RemedyCode, string> = {
  "give-code": "Pass the simulation with --sim, or add it with `retick attach`.",
  "give-build": "Add that build's code with `retick attach`, and explain again.",
  "trust-code": "Pass --trust, or leave out --sim, so that the replay's own code can run.",
  "give-asset":
    "`record`, `check` and `fork --sim` read assets beside the simulation, and the first two from --asset too.",
  "import-dump": "`retick import DUMP -o run.replay` makes a replay of it.",
  explain: "`retick explain` says why.",
};

/** Adds what to do about it, in terms of flags and commands. The code may come from the sandbox. */
export function withRemedy(text: string, code: RemedyCode | undefined): string {
  return code !== undefined && Object.hasOwn(REMEDIES, code) ? `${text} ${REMEDIES[code]}`.trim() : text;
}

export function describeError(error: unknown): string {
  return withRemedy(messageOf(error), isRetickError(error) ? error.remedyCode : undefined);
}
