import { decodeInert, type Mark } from "retick";
import { framesOfWrite, type WriteStack } from "#internal";
import { countBelow } from "../../numbers.ts";
import type { TextLine } from "../../protocol/logs.ts";
import { valueText } from "../values.ts";
import type { LogEntry, LogSource } from "./log-rows.ts";

const PREVIEW_LENGTH = 200;

function describeStack(write: WriteStack | undefined): string {
  const lines = framesOfWrite(write).map(({ file, line }) => `${file}:${line}`);
  return `${write?.isExact ? "at" : "probably at"} ${lines.join(", called from ") || "an unknown line"}`;
}

/** A run's events, markers, rollbacks and writes between steps. */
export class EventLog implements LogSource<TextLine> {
  readonly #marks: Mark[] = [];

  get count(): number {
    return this.#marks.length;
  }

  add(mark: Mark): void {
    this.#marks.push(mark);
  }

  dropFrom(tick: number): void {
    this.#marks.length = countBelow(this.count, (id) => this.tickOf(id), tick);
  }

  tickOf(id: number): number {
    return this.#marks[id].tick;
  }

  read(id: number): LogEntry<TextLine> {
    const { kind, label, data } = this.#marks[id];
    const value = decodeInert(data);
    const preview = value === undefined ? "" : valueText(value, PREVIEW_LENGTH).text;
    const text =
      kind === "rollback"
        ? `from tick ${preview}`
        : kind === "write"
          ? describeStack(value as WriteStack | undefined)
          : preview;
    return {
      text: `${kind === "event" ? "" : kind} ${label} ${text}`,
      value,
      line: () => ({ kind, label, spans: [{ text }] }),
    };
  }
}
