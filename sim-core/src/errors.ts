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

/**
 * What the user can do next. A message names no flag or menu item: the command line and the app each add
 * the remedy in their own words.
 */
export type RemedyCode = "give-code" | "give-build" | "trust-code" | "give-asset" | "import-dump" | "explain";

export interface RetickErrorDetails {
  /** The path in the state that the error is about. */
  path?: string;
  tick?: number;
  remedyCode?: RemedyCode;
  cause?: unknown;
}

/** An error in the user's input, file or simulation. The message names the cause, and is shown as it is. */
export class RetickError extends Error {
  override readonly name = "RetickError";
  readonly code: RetickErrorCode;
  readonly path: string | undefined;
  readonly tick: number | undefined;
  readonly remedyCode: RemedyCode | undefined;

  constructor(code: RetickErrorCode, message: string, details: RetickErrorDetails = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.path = details.path;
    this.tick = details.tick;
    this.remedyCode = details.remedyCode;
  }
}

/** Checks the name, because a bundle has its own copy of sim-core with a different RetickError class. */
export function isRetickError(error: unknown, code?: RetickErrorCode): error is RetickError {
  if (!(error instanceof Error) || error.name !== "RetickError") return false;
  return code === undefined || (error as RetickError).code === code;
}

export function messageOf(thrown: unknown): string {
  try {
    return thrown instanceof Error ? thrown.message : String(thrown);
  } catch {
    return "a value that cannot be converted to text";
  }
}
