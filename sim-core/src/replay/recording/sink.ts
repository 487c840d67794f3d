import { messageOf } from "../../errors.ts";
import { logToConsole } from "../../log.ts";

/** Takes a recording's bytes in order. `write` is synchronous, so that a tight loop flushes too. */
export interface Sink {
  write(bytes: Uint8Array): void;
  close?(): void | Promise<void>;
  /** Ticks are gathered for at most this long, if that is less than the usual second. */
  readonly batchIntervalMs?: number;
  /** Called once, before the first write. */
  onRecordingStart?(control: SinkControl): void;
  /** Called when the game flags a desync or a step throws, even if the recording has stopped. */
  onDesyncOrThrow?(): void;
}

/** For a sink that learns of something between writes, such as a closing page or a failed upload. */
export interface SinkControl {
  flush(): void;
  finish(): void;
  /** Stops the recording, as a throw from `write` would. */
  stop(cause: unknown): void;
}

export type SinkOption = Sink | ((bytes: Uint8Array) => void);

const logError = (error: Error): void => logToConsole("error", error.message);

/** Keeps the first error that stopped a recording and reports it, so that the game can go on. */
export class RecordingFault {
  error: Error | undefined;
  private readonly report: (error: Error) => void;
  private readonly afterReport: () => void;

  constructor(report: ((error: Error) => void) | undefined, afterReport: () => void) {
    this.report = report ?? logError;
    this.afterReport = afterReport;
  }

  /** Does nothing once a fault has happened: bytes after a gap could not be read. */
  attempt(work: () => unknown): void {
    if (!this.error) this.guard(work);
  }

  guard(work: () => unknown): void {
    try {
      const result = work();
      if (result instanceof Promise) result.catch((cause: unknown) => this.note(cause));
    } catch (cause) {
      this.note(cause);
    }
  }

  note(cause: unknown): void {
    if (this.error) return;
    const reason = messageOf(cause).replace(/\.$/, "");
    this.error = new Error(`The recording has stopped: ${reason}. The ticks so far can still be opened.`, {
      cause,
    });
    try {
      this.report(this.error);
    } catch {
      logError(this.error);
    }
    this.afterReport();
  }
}
