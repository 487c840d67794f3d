import { childCount, decodeInert } from "retick";
import type { ConsoleMessage, TextLine } from "../../protocol/logs.ts";
import { firstLineOf, formatMessage } from "../console/format.ts";
import type { LogEntry, LogSource, Nesting } from "./log-rows.ts";
import { loggedValues } from "./logged-values.ts";

/** A longer text may not fit its row, so it opens into parts of this length. */
const TEXT_PART = /[^\r\n]{1,100}/gu;
const GROUP_STARTS = new Map<string, Nesting["group"]>([
  ["group", "open"],
  ["groupCollapsed", "closed"],
]);

/** What a message opens into: its objects, and its strings where they are long or have several lines. */
function treeOf(values: unknown[]): unknown {
  const trees = values.flatMap((value) => {
    const parts = typeof value === "string" ? (value.match(TEXT_PART) ?? []) : undefined;
    if (parts) return parts.length > 1 ? [parts] : [];
    return childCount(value) > 0 ? [value] : [];
  });
  return trees.length > 1 ? trees : trees[0];
}

/** What a run printed while it was verified, and after that in each tick the values of its log lines. */
export class ConsoleLog implements LogSource<TextLine> {
  cutCount = 0;
  readonly #printed: ConsoleMessage[] = [];
  #messages = this.#printed;
  #merged = { printedCount: 0, loggedRevision: 0 };

  get count(): number {
    return this.#messages.length;
  }

  add(message: ConsoleMessage): void {
    this.#printed.push(message);
    if (message.isCut) this.cutCount++;
  }

  reorder(): boolean {
    const [printed, { revision }] = [this.#printed, loggedValues];
    const isCurrent = this.#messages === printed || this.#merged.printedCount === printed.length;
    if (isCurrent && this.#merged.loggedRevision === revision) return false;
    const logged = loggedValues.all();
    this.#messages = logged.length === 0 ? printed : printed.concat(logged).sort((a, b) => a.tick - b.tick);
    this.#merged = { printedCount: printed.length, loggedRevision: revision };
    return true;
  }

  tickOf(id: number): number {
    return this.#messages[id].tick;
  }

  nestingOf(id: number): Nesting {
    const { depth, method } = this.#messages[id];
    return { depth, group: GROUP_STARTS.get(method) };
  }

  read(id: number): LogEntry<TextLine> {
    const { method, label, isCut, values: bytes } = this.#messages[id];
    const values = decodeInert(bytes) as unknown[];
    const spans = formatMessage(values);
    const kind = GROUP_STARTS.has(method) ? "group" : method;
    return {
      text: `${label ?? kind} ${spans.map(({ text }) => text).join("")}`,
      value: treeOf(values),
      line: () => ({ kind, label: label ?? kind, spans: firstLineOf(spans), isCut }),
    };
  }
}
