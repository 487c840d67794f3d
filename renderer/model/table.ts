import type { RowWindow, TableQuery, TableSort } from "../protocol/views.ts";
import { Part } from "./part.ts";
import type { Session } from "./session.ts";

interface TableState {
  path?: string;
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
    const { path, sort, window } = this.state;
    return window && { path, sort, window };
  }

  /** Shows this collection, unsorted. */
  show(path: string): void {
    this.set({ path, sort: undefined });
    this.session.preferences.showTab("table");
  }

  sortBy(sort: TableSort | undefined): void {
    this.set({ sort });
  }

  setWindow(window: RowWindow | undefined): void {
    this.set({ window });
  }
}
