import { Part } from "./part.ts";
import type { Run } from "./runs.ts";

export type DialogId = "palette" | "shortcuts" | "until" | "branch" | "record" | "bookmark" | "diffSettings";

interface DialogsState {
  dialog?: DialogId;
  /** The run about which the user is being asked whether to save it. */
  unsavedRun?: Run;
  /** How many of the user's own actions are under way, such as a save or a search. */
  actionCount: number;
}

/** What the user is in the middle of. A change that nobody asked for waits until `isBusy` is false. */
export class Dialogs extends Part<DialogsState> {
  #answer: ((mayClose: boolean) => void) | undefined;
  #opening = new AbortController();

  constructor() {
    super({}, { actionCount: 0 });
  }

  get isOpen(): boolean {
    return this.state.dialog !== undefined || this.state.unsavedRun !== undefined;
  }

  get isBusy(): boolean {
    return this.isOpen || this.state.actionCount > 0;
  }

  /** A dialog that is about a run closes when that run leaves the screen. */
  open(dialog: DialogId, about?: { signal: AbortSignal }): void {
    this.#opening.abort();
    this.#opening = new AbortController();
    about?.signal.addEventListener("abort", () => this.close(), { signal: this.#opening.signal });
    this.set({ dialog });
  }

  close(): void {
    this.#opening.abort();
    this.set({ dialog: undefined });
  }

  /** Resolves to true once the run is saved or given up. */
  askToSave(run: Run): Promise<boolean> {
    this.set({ unsavedRun: run });
    return new Promise((resolve) => (this.#answer = resolve));
  }

  answer(mayClose: boolean): void {
    this.#answer?.(mayClose);
    this.#answer = undefined;
    this.set({ unsavedRun: undefined });
  }

  /** Counts as busy until the action is over. */
  async during<Result>(action: () => Promise<Result>): Promise<Result> {
    this.set({ actionCount: this.state.actionCount + 1 });
    try {
      return await action();
    } finally {
      this.set({ actionCount: this.state.actionCount - 1 });
    }
  }
}
