import type { RemedyCode } from "retick";
import { failureOf, type Failure } from "../protocol/failure.ts";

/** sim-core's messages name no flag or control. These sentences say what to do in the app. */
export const REMEDIES: Record<RemedyCode, string> = {
  "give-code": 'Choose "Run on a simulation file…" to replay the inputs on the code from disk.',
  "trust-code": "Open the replay again on its own, so that the code in it runs in the app's sandbox.",
  "give-asset": 'Put the file beside the simulation, and choose "Run on a simulation file…".',
  explain: "The Cause tab says why.",
};

export function withRemedy(message: string, remedyCode: RemedyCode | undefined): string {
  // The code comes from a worker that runs a stranger's simulation, so it may be anything.
  return remedyCode && Object.hasOwn(REMEDIES, remedyCode) ? `${message} ${REMEDIES[remedyCode]}` : message;
}

/** What the user is told of an error from a worker, the host or the page: its message, then its remedy. */
export function describeFailure(thrown: unknown): Failure {
  const { message, code, remedyCode } = failureOf(thrown);
  return { message: withRemedy(message, remedyCode), code };
}
