import { messageOf, type RemedyCode, type RetickError } from "../../errors.ts";
import { ALL_TICKS } from "../../replay/compare.ts";
import type { TickRange } from "../../replay/index.ts";
import { decodeInert } from "../../simulation/index.ts";
import { Codec, describeValue } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { addTick, describeRanges, joined } from "../query/search.ts";
import { counted } from "../shown.ts";
import type { TickVerdict } from "./listener.ts";

/** What to tell the user beside an answer. */
export interface Remarks {
  sentences: string[];
  remedyCode?: RemedyCode;
}

/** Copies values as they are at a hit. It runs none of the game's code, and advances no iterator. */
export class ValueCopier {
  byteCount = 0;
  private readonly codec = new Codec({ allowsGaps: true });

  readonly copy = (value: unknown): unknown => {
    if (typeof value === "function" || typeof value === "symbol") return describeValue(value).preview;
    if (typeof value === "string") this.byteCount += value.length;
    if (!isObject(value)) return value;
    const bytes = this.codec.encode(value, "value");
    this.byteCount += bytes.length;
    return decodeInert(bytes);
  };
}

export const describeThrownValue = (thrown: unknown): string =>
  thrown instanceof Error && thrown.name !== "Error"
    ? `${thrown.name}: ${thrown.message}`
    : messageOf(thrown);

/** Keeps count of the ticks that some scans have read, and of what casts doubt on their answer. */
export class ScanNotes {
  /** The error of the simulation that ended a scan early. */
  fault: RetickError | undefined;
  private readonly ticks: Record<TickVerdict, TickRange[]> = { verified: [], unverified: [], mismatch: [] };
  private errorCount = 0;
  private firstError: { tick: number; message: string } | undefined;

  get read(): TickRange[] {
    return joined(Object.values(this.ticks).flat(), ALL_TICKS);
  }

  get mismatches(): TickRange[] {
    return joined(this.ticks.mismatch, ALL_TICKS);
  }

  noteTick(tick: number, verdict: TickVerdict): void {
    addTick(this.ticks[verdict], tick);
  }

  noteError(tick: number, message: string): void {
    this.errorCount++;
    if (!this.firstError || tick < this.firstError.tick) this.firstError = { tick, message };
  }

  /** `subject` is what was evaluated, as the start of a sentence. */
  remarks(subject: string): Remarks {
    const { mismatches, firstError, fault } = this;
    const unverified = joined(this.ticks.unverified, ALL_TICKS);
    const sentences = [
      mismatches.length > 0 &&
        `The re-simulation does not match the recording at ${describeRanges(mismatches)}.`,
      fault && `${fault.message.split("\n")[0].replace(/\.$/, "")}. The recorded run did not throw there.`,
      unverified.length > 0 && `No recorded hash confirms ${describeRanges(unverified)}.`,
      firstError &&
        `${subject} threw at ${counted(this.errorCount, "hit")}, first in tick ${firstError.tick}: ${firstError.message.replace(/\.$/, "")}.`,
    ].filter((sentence) => typeof sentence === "string");
    return { sentences, ...(mismatches.length > 0 && { remedyCode: "explain" }) };
  }
}
