import type { LogRow, ToggledEntries } from "../protocol/logs.ts";
import type { WorkerClient } from "./environment.ts";
import { withExpanded } from "./expanded-paths.ts";
import { onChange, Part } from "./part.ts";
import type { Session } from "./session.ts";

export type LogId = "inputs" | "events" | "console";

interface LogsState {
  filters: Record<LogId, string>;
  /** By `#keyOf`. */
  toggled: Record<string, ToggledEntries | undefined>;
  /** Reads the inputs of all shown runs. Absent until the Inputs tab has been shown for them. */
  inputReader?: WorkerClient;
}

type Needs = "environment" | "runs" | "selection" | "preferences";

const NONE_TOGGLED: ToggledEntries = {};

/** What the Inputs, Events and Console panels ask for. It outlives a switch of tabs; the rows stay in workers. */
export class Logs extends Part<LogsState, Needs> {
  /** The inputs of two runs need a worker that may read both files. */
  #pairReader: WorkerClient | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, { filters: { inputs: "", events: "", console: "" }, toggled: {} });
    const { runs, preferences } = session;
    runs.onShownChange(({ isFresh }) => {
      this.#pairReader?.end();
      this.#pairReader = undefined;
      this.reset(isFresh ? {} : { filters: this.state.filters });
      this.#startInputReader();
    });
    onChange(
      [preferences],
      () => [preferences.state.tab],
      () => this.#startInputReader(),
    );
  }

  setFilter(log: LogId, filter: string): void {
    this.set({ filters: { ...this.state.filters, [log]: filter } });
  }

  toggledIn(log: LogId): ToggledEntries {
    return this.state.toggled[this.#keyOf(log)] ?? NONE_TOGGLED;
  }

  /** Opens a row that is shown closed, and closes one that is shown open. It may be older than the last toggle. */
  toggle(log: LogId, row: LogRow<unknown>): void {
    const { [row.id]: paths, ...others } = this.toggledIn(log);
    let own: ToggledEntries;
    if ("field" in row) {
      const { path, expanded } = row.field;
      // The row is from a page that was made before its entry was closed.
      if (!paths) return;
      own = { [row.id]: withExpanded(paths, [path], !expanded) };
    } else own = row.isToggled ? {} : { [row.id]: paths ?? [] };
    this.set({ toggled: { ...this.state.toggled, [this.#keyOf(log)]: { ...others, ...own } } });
  }

  /** For when log lines come or go, which gives the entries other ids. */
  closeConsoleEntries(): void {
    const others = Object.entries(this.state.toggled).filter(([key]) => !key.startsWith("console"));
    this.set({ toggled: Object.fromEntries(others) });
  }

  /** Each run has events and a console of its own, but the inputs of all are in one list. */
  #keyOf(log: LogId): string {
    return log === "inputs" ? log : `${log} ${this.session.selection.state.runIndex}`;
  }

  #startInputReader(): void {
    const { environment, runs, preferences } = this.session;
    if (this.state.inputReader || preferences.state.tab !== "inputs") return;
    const sources = runs.shown.map((run) => run.source);
    if (sources.length > 1) this.#pairReader = environment.startWorker(sources, { hasWatchdog: false });
    this.set({ inputReader: this.#pairReader ?? runs.shown.at(0)?.reader });
  }
}
