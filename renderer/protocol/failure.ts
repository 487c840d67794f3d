import { isRetickError, messageOf, type RemedyCode } from "retick";

/** An error as plain data, so that it can cross from a worker to the page. */
export interface Failure {
  message: string;
  /** A RetickError's code, "crashed" where the page lost the worker, or "silent" while that does not answer. */
  code?: string;
  remedyCode?: RemedyCode;
}

/** A failure that is thrown again on the page. */
export class FailureError extends Error {
  readonly failure: Failure;

  constructor({ message, code, remedyCode }: Failure) {
    super(String(message));
    this.failure = { message: this.message, code, remedyCode };
  }
}

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof FailureError) return thrown.failure;
  if (!isRetickError(thrown)) return { message: messageOf(thrown) };
  return { message: thrown.message, code: thrown.code, remedyCode: thrown.remedyCode };
}
