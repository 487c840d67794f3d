import type { RowWindow } from "../protocol/rows.ts";
import type { TableQuery, TableSort } from "../protocol/table.ts";
import { Part } from "./part.ts";
import type { Session } from "./session.ts";

interface TableState {
  /** The list that is shown. Once it is set, only the user changes it. */
  path?: string;
  /** The field whose list the user asked for, until a worker has said which list that is. */
  around?: string;
  sort?: TableSort;
  /** The rows that it has scrolled to. Absent while the table is not on the screen. */
  window?: RowWindow;
}

type Needs = "runs" | "preferences";

/** What the table asks for. Its rows come with the active run's view. */
export class Table extends Part<TableState, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    session.runs.onShownChange(({ isFresh }) => isFresh && this.reset({ window: this.state.window }));
  }

  get query(): TableQuery | undefined {
    const { path, around, sort, window } = this.state;
    return window && { path, around, sort, window };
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
