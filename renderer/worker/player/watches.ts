import { compileExpression, decodeInert, messageOf, shownStateOf, type Frame, type TickRecord } from "retick";
import type { WatchValue } from "../../protocol/views.ts";
import { valueText } from "../values.ts";

export function evaluateWatches(expressions: string[], frame: Frame, record: TickRecord): WatchValue[] {
  // A copy, since an expression such as `units.sort(…)` must not change what the tree shows.
  const { data: state, random } = shownStateOf(frame.snapshot);
  const events = record.marks
    .filter(({ kind }) => kind === "event")
    .map(({ label, data }) => ({ type: label, data: decodeInert(data) }));
  return expressions.map((expression) => {
    try {
      const value = compileExpression(expression)({
        state,
        random,
        events,
        tick: frame.tick,
        input: frame.input,
      });
      return { expression, text: valueText(value).text };
    } catch (error) {
      return { expression, text: messageOf(error), failed: true };
    }
  });
}
