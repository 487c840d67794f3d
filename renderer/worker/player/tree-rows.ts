import { childCount, RANDOM_PATH, ROOT_PATH, type ShownState } from "retick";
import { startOf } from "../../protocol/rows.ts";
import type { TreePage, TreeQuery, TreeRow } from "../../protocol/views.ts";
import { ChangeMarks, UNKNOWN, ValueTree } from "../value-tree.ts";
import { valueText } from "../values.ts";

/** The rows of one tick's state: its fields, and then the generator. */
export class TreeRows {
  readonly #state: ShownState;
  readonly #before: ShownState | undefined;
  readonly #marks = new ChangeMarks();

  constructor(state: ShownState, before: ShownState | undefined) {
    this.#state = state;
    this.#before = before;
  }

  /** The fields of `extra` follow the generator. */
  page({ expanded, window, selectedPath }: TreeQuery, extra?: { value: object; before: unknown }): TreePage {
    const treeOf = (value: unknown, before: unknown): ValueTree =>
      new ValueTree(
        value,
        expanded,
        before === undefined ? {} : { earlier: { value: before, marks: this.#marks } },
      );
    const [tree, tail] = [treeOf(this.#state.data, this.#before?.data), treeOf(extra?.value, extra?.before)];
    const last = this.#lastRows();
    const tailStart = tree.rowCount + last.length;
    const total = tailStart + tail.rowCount;
    const start = startOf(window, total);
    const end = start + window.count;
    const hashedCount = childCount(this.#state.data) + last.length;
    const tailRows = tail.rows(start - tailStart, end - tailStart);
    for (const row of tailRows) if (row.depth === 0) row.position += hashedCount;
    const rows = [
      ...tree.rows(start, end),
      ...last.slice(Math.max(0, start - tree.rowCount), Math.max(0, end - tree.rowCount)),
      ...tailRows,
    ];
    for (const row of rows) if (row.depth === 0) row.siblingCount = hashedCount + childCount(extra?.value);
    const inTail = tail.indexOf(selectedPath ?? ROOT_PATH);
    const index =
      selectedPath === RANDOM_PATH && !this.#state.isImported
        ? tailStart - 1
        : inTail === undefined
          ? tree.indexOf(selectedPath ?? ROOT_PATH)
          : tailStart + inTail;
    return {
      total,
      start,
      rows,
      selected: selectedPath && index !== undefined ? { path: selectedPath, index } : undefined,
    };
  }

  /** The generator, which a dump lacks, and before it a state that has no fields to list. */
  #lastRows(): TreeRow[] {
    const { data, random, isImported } = this.#state;
    const fieldCount = childCount(data);
    const values: [string, unknown, unknown][] = isImported
      ? []
      : [[RANDOM_PATH, random, this.#before?.random ?? UNKNOWN]];
    if (fieldCount === 0) values.unshift([ROOT_PATH, data, this.#before ? this.#before.data : UNKNOWN]);
    return values.map(([path, value, before], index) => ({
      ...valueText(value),
      path,
      label: path,
      depth: 0,
      position: fieldCount + index,
      siblingCount: fieldCount + values.length,
      change: this.#marks.of(value, before),
    }));
  }
}
