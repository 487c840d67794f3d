import type { RowWindow } from "../protocol/rows.ts";
import type { CellFormat, TableQuery, TableSort } from "../protocol/table.ts";
import { Part } from "./part.ts";
import type { Session } from "./session.ts";

interface TableState {
  /** The list that is shown. Once it is set, only the user changes it. */
  path?: string;
  /** The field whose list the user asked for, until a worker has said which list that is. */
  around?: string;
  sort?: TableSort;
  /** How a typed array is shown, and how many cells a line has, by its path. */
  format: CellFormat | "rows";
  widths: Record<string, number | undefined>;
  /** The rows that it has scrolled to. Absent while the table is not on the screen. */
  window?: RowWindow;
}

const DEFAULT_WIDTH = 16;

type Needs = "runs" | "preferences";

/** What the table asks for. Its rows come with the active run's view. */
export class Table extends Part<TableState, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, { format: "grid", widths: {} });
    session.runs.onShownChange(({ isFresh }) => isFresh && this.reset({ window: this.state.window }));
  }

  get query(): TableQuery | undefined {
    const { path, around, sort, window, format } = this.state;
    return window && { path, around, sort, window, cellsInLine: format === "rows" ? undefined : this.width };
  }

  get width(): number {
    const { widths, path = "" } = this.state;
    return Object.hasOwn(widths, path) ? widths[path]! : DEFAULT_WIDTH;
  }

  setWidth(width: number): void {
    const { widths, path = "" } = this.state;
    this.set({ widths: { ...widths, [path]: width } });
  }

  setFormat(format: TableState["format"]): void {
    this.set({ format });
  }

  /** Shows the list at this path, or the one that holds it, unsorted. */
  show(path: string): void {
    this.set({ path: undefined, around: path, sort: undefined });
    this.session.preferences.showTab("table");
  }

  /** Shows exactly this list, unsorted. */
  choose(path: string): void {
    this.set({ path, around: undefined, sort: undefined });
  }

  /** Stays with the list that a worker picked for this query, or another tick could bring another. */
  keepList(asked: TableQuery, path: string): void {
    if (this.state.path === undefined && this.state.around === asked.around) this.choose(path);
  }

  sortBy(sort: TableSort | undefined): void {
    this.set({ sort });
  }

  setWindow(window: RowWindow | undefined): void {
    this.set({ window });
  }
}
