export type RetickErrorCode =
  | "not-a-replay"
  | "newer-format"
  | "damaged"
  | "limit"
  | "tick-range"
  | "no-code"
  | "bad-simulation"
  | "simulation-threw"
  | "async-step"
  | "unsupported-state"
  | "forbidden-ambient"
  | "bad-path"
  | "bad-input"
  | "misuse"
  | "cancelled";

export interface RetickErrorDetails {
  /** The path in the state that the error is about. */
  path?: string;
  tick?: number;
  cause?: unknown;
}

/** A fault in what the user gave us. The message names the cause and the remedy, and is shown as it is. */
export class RetickError extends Error {
  override readonly name = "RetickError";
  readonly code: RetickErrorCode;
  readonly path: string | undefined;
  readonly tick: number | undefined;

  constructor(code: RetickErrorCode, message: string, details: RetickErrorDetails = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.path = details.path;
    this.tick = details.tick;
  }
}

/** Goes by name, since a bundle's own copy of sim-core has another RetickError class. */
export function isRetickError(error: unknown, code?: RetickErrorCode): error is RetickError {
  if (!(error instanceof Error) || error.name !== "RetickError") return false;
  return code === undefined || (error as RetickError).code === code;
}

export function messageOf(thrown: unknown): string {
  try {
    return thrown instanceof Error ? thrown.message : String(thrown);
  } catch {
    return "a value that has no text";
  }
}
