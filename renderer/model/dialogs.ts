import type { JobStatus } from "./jobs.ts";
import { Part } from "./part.ts";
import type { Run } from "./runs.ts";

export type DialogId =
  "palette" | "shortcuts" | "until" | "branch" | "record" | "bookmark" | "diffSettings" | "quickOpen";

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
  /** Aborted when the open dialog closes or is replaced by another. */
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

  /** Does the open dialog's work, and closes the dialog when that is done. On a failure it stays, with what was typed. */
  submit(work: () => Promise<JobStatus<unknown>>): Promise<JobStatus<unknown>> {
    const { signal } = this.#opening;
    return this.during(async () => {
      const status = await work();
      if (status.state === "done" && !signal.aborted) this.close();
      return status;
    });
  }

  /** Resolves to true once the run is saved or given up. */
  askToSave(run: Run): Promise<boolean> {
    this.set({ unsavedRun: run });
    return new Promise((resolve) => (this.#answer = resolve));
  }

  /** An answer about a run that is no longer the one in question is ignored. */
  answer(run: Run, mayClose: boolean): void {
    if (run.id !== this.state.unsavedRun?.id) return;
    this.#answer?.(mayClose);
    this.set({ unsavedRun: undefined });
  }

  withdrawQuestion(): void {
    if (this.state.unsavedRun) this.answer(this.state.unsavedRun, false);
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
