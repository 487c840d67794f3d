import type { RemedyCode } from "retick";
import { failureOf, type Failure } from "../protocol/failure.ts";

/** sim-core's messages name no flag or control. These sentences say what to do in the app. */
const REMEDIES: Record<RemedyCode, string> = {
  "give-code": 'Choose "Run on a simulation file…" to replay the inputs on the code from disk.',
  "give-build":
    'Use "Compare with…" to open a replay that contains that build. This run then borrows its code.',
  "trust-code": "Open the replay again on its own, so that the code in it runs in the app's sandbox.",
  "give-asset": 'Put the file beside the simulation, and choose "Run on a simulation file…".',
  "import-dump": 'Run "retick import DUMP -o run.replay" in a terminal, and open that replay.',
  explain: "The Cause tab explains why.",
};

/** The code comes from a worker that runs a stranger's simulation, so it may be anything. */
export const remedyOf = (code: RemedyCode | undefined): string | undefined =>
  code && Object.hasOwn(REMEDIES, code) ? REMEDIES[code] : undefined;

export function withRemedy(message: string, code: RemedyCode | undefined): string {
  const remedy = remedyOf(code);
  return remedy ? `${message} ${remedy}` : message;
}

/** The text to show for an error from a worker, the host or the page: its message, then its remedy. */
export function describeFailure(thrown: unknown): Failure {
  const { message, code, remedyCode } = failureOf(thrown);
  return { message: withRemedy(message, remedyCode), code };
}
