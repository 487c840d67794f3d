import type { TickRecord } from "../tick-record.ts";
import { reportProgress, type WorkOptions } from "../work.ts";
import type { Script } from "./script.ts";

/** What records can drive: a re-simulation, or a new recording that is made from them. */
export interface Steppable {
  /** The tick that the range starts from. */
  readonly tick: number;
  step(record: TickRecord): unknown;
}

export interface TickObserver<Run> {
  /** Gets the record of the tick that is about to be stepped. */
  beforeStep?(run: Run, record: TickRecord): void;
  /** Called after each step. `true` ends the range there. */
  onTick?(run: Run, record: TickRecord): boolean | void;
  /** Called between batches of ticks, and waited for. */
  onPause?(): unknown;
  work?: WorkOptions;
}

/** The only loop that steps through recorded ticks. */
export class Stepper {
  stepCount = 0;

  /** Steps up to `lastTick`, or to the script's end. Gives `true` if the observer stopped it. */
  async advance<Run extends Steppable>(
    run: Run,
    script: Pick<Script, "records">,
    lastTick: number,
    { beforeStep, onTick, onPause, work }: TickObserver<Run>,
  ): Promise<boolean> {
    const startTick = run.tick;
    let doneCount = 0;
    if (lastTick <= startTick) return false;
    for await (const records of script.records(startTick + 1, lastTick)) {
      for (const record of records) {
        beforeStep?.(run, record);
        run.step(record);
        this.stepCount++;
        if (onTick?.(run, record)) return true;
      }
      await onPause?.();
      await reportProgress(work, (doneCount += records.length), lastTick - startTick);
    }
    return false;
  }
}
