import { decodeInert, type Mark } from "retick";
import { logFilter, logPageOf, type LogPage, type LogQuery } from "../../protocol/log-page.ts";
import type { LogRow } from "../../protocol/views.ts";
import { valueText } from "../values.ts";

const DATA_TEXT_LENGTH = 200;

function rowOf({ tick, kind, label, data }: Mark): LogRow {
  const value = decodeInert(data);
  const text = value === undefined ? "" : valueText(value, DATA_TEXT_LENGTH).text;
  return { tick, kind, label, text: kind === "rollback" ? `from tick ${text}` : text };
}

/** A run's events, markers and rollbacks. Only the rows that are shown or filtered are decoded. */
export class MarkLog {
  readonly #marks: Mark[] = [];
  #filtered = { filter: "", testedCount: 0, marks: [] as Mark[] };

  add(mark: Mark): void {
    this.#marks.push(mark);
  }

  page(query: LogQuery): LogPage {
    return logPageOf(query.filter.trim() === "" ? this.#marks : this.#matching(query.filter), query, rowOf);
  }

  #matching(filter: string): Mark[] {
    if (this.#filtered.filter !== filter) this.#filtered = { filter, testedCount: 0, marks: [] };
    const filtered = this.#filtered;
    const matches = logFilter(filter);
    for (; filtered.testedCount < this.#marks.length; filtered.testedCount++) {
      const mark = this.#marks[filtered.testedCount];
      if (matches(rowOf(mark))) filtered.marks.push(mark);
    }
    return filtered.marks;
  }
}
