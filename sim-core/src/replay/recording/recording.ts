import type { Recorder } from "./recorder.ts";
import { Run, type RunParts } from "./run.ts";

/** A run that is being recorded. `Result` is what `finish` gives: the file, or nothing if a sink has it. */
export class Recording<State = unknown, Input = unknown, Result = Uint8Array<ArrayBuffer>> extends Run<
  State,
  Input
> {
  private readonly writer: Recorder;

  constructor(parts: RunParts, recorder: Recorder) {
    super({ ...parts, recorder });
    this.writer = recorder;
  }

  /** Why the recording stopped, if it could not be written. The run itself goes on. */
  get sinkError(): Error | undefined {
    return this.writer.fault.error;
  }

  /** Hands the ticks so far to the sink now, as before a page is hidden. */
  flush(): void {
    this.hashLastTick();
    this.writer.flush();
  }

  /** A whole replay of the ticks so far, while the recording goes on. Not for one that streams to a sink. */
  bytes(): Uint8Array<ArrayBuffer> {
    this.hashLastTick();
    return this.writer.bytes();
  }

  /** Ends the recording. The run can still be stepped. */
  finish(): Promise<Result> {
    this.outsideWrites?.stop();
    this.outsideWrites?.start(false);
    this.hashLastTick();
    return this.writer.finish() as Promise<Result>;
  }
}
