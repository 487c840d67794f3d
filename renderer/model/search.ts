import type { SearchHit } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

interface SearchState {
  /** Empty while the search is closed. */
  text: string;
  /** The last answer. While `isSearching`, it is that of an earlier text or of another run. */
  result?: { hits: SearchHit[]; more: boolean };
  error?: string;
  isSearching: boolean;
}

type Needs = "runs" | "selection" | "views";

/** The search of the active run's shown state. */
export class Search extends Part<SearchState, Needs> {
  readonly #request = coalesce(() => this.#fetch());
  readonly #searching = latestOnly();
  #signal = this.#searching();

  constructor(session: Pick<Session, Needs>) {
    super(session, { text: "", isSearching: false });
    const { runs, selection, views } = session;
    const searchedRun = (): ShownRun | undefined =>
      this.state.text === "" ? undefined : selection.activeRun;
    onChange(
      [this, runs, selection],
      () => [this.state.text, searchedRun()?.player],
      () => {
        this.#signal = this.#searching();
        if (!searchedRun()) return this.reset();
        this.set({ isSearching: true });
        this.#request();
      },
    );
    // A new tick does not cancel the search under way, or none would end while the run plays.
    const searchedState = (run = searchedRun()): unknown[] => {
      const frame = run && views.of(run)?.frame;
      return [frame?.tick, frame?.hash];
    };
    onChange([views], searchedState, this.#request);
  }

  setText(text: string): void {
    this.set({ text: text.trim() });
  }

  /**
   * Reveals a hit of the present text, and waits for the answer if that is still to come. False if there is none, or
   * if the text changed meanwhile.
   */
  async choose(index: number): Promise<boolean> {
    const { text } = this.state;
    while (this.state.isSearching && this.state.text === text) await this.changed();
    const hits = this.state.text === text ? (this.state.result?.hits ?? []) : [];
    const hit = hits.at(Math.min(index, hits.length - 1));
    if (hit) this.session.selection.reveal(hit.path);
    return hit !== undefined;
  }

  async #fetch(): Promise<void> {
    const [{ text }, signal] = [this.state, this.#signal];
    if (text === "") return;
    try {
      const result = await this.session.selection.activeRun.player.call("search", { text }, { signal });
      if (!signal.aborted) this.reset({ text, result });
    } catch (error) {
      if (!signal.aborted) this.reset({ text, error: describeFailure(error).message });
    }
  }
}
