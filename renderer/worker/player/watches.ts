import type { Evaluator } from "#internal";
import { ABSENT, type Frame, type WorkOptions } from "retick";
import type { WatchValue } from "../../protocol/views.ts";
import { valueText } from "../values.ts";

/** The watches of one run. It keeps its last answer, since scrolling the tree asks again. */
export class Watches {
  readonly #evaluator: Evaluator;
  #last: { key: string; values: WatchValue[] } | undefined;

  constructor(evaluator: Evaluator) {
    this.#evaluator = evaluator;
  }

  dropAfter(tick: number): void {
    this.#last = undefined;
    this.#evaluator.dropAfter(tick);
  }

  /** `frame` is the one that is shown for `tick`. Without code, it may be of an earlier tick. */
  async at(tick: number, frame: Frame, expressions: string[], work: WorkOptions): Promise<WatchValue[]> {
    const key = JSON.stringify([tick, expressions]);
    if (this.#last?.key === key) return this.#last.values;
    const readings = await this.#evaluator.watch(expressions, tick, frame, work);
    const values = readings.map(({ value, error, isUnhashed, tick: readTick }, index): WatchValue => {
      const isAbsent = value === ABSENT || value === undefined;
      return {
        expression: expressions[index],
        text: error ?? (isAbsent ? "absent" : valueText(value).text),
        ...(error !== undefined && { failed: true }),
        ...(isUnhashed && { unhashed: true }),
        ...(readTick !== tick && { earlierTick: readTick }),
      };
    });
    return (this.#last = { key, values }).values;
  }
}
