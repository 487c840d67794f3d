// A game that starts again writes a new recording: into the folder that was opened, or over the file that is open. It
// takes the place of the open runs, but only while the playhead is at the newest tick. A game's page reloads at each
// save of its code, and that must not take away a run that the user is looking into.
import type { Arrival, OpenResult } from "../host/host.ts";
import { clamp } from "../numbers.ts";
import { onChange, Part } from "./part.ts";
import type { Session } from "./session.ts";

/** A folder that is slow to list is listed less often, within these bounds. */
const POLL_MS = { least: 200, most: 1500 };
const WAIT_PER_WORK = 10;

interface NewerRunsState {
  /** The files of a newer match, which wait for the user. */
  match?: OpenResult[];
}

type Needs = "environment" | "runs" | "live" | "playback" | "toasts" | "dialogs";

export class NewerRuns extends Part<NewerRunsState, Needs> {
  /** The ids of the runs whose files have been opened again. Each gets one try. */
  readonly #reopened = new Set<string>();
  #lastChange = Promise.resolve();

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    const { runs, live, playback, dialogs, toasts } = session;
    onChange(
      [runs],
      () => [runs.state.folder?.id],
      () => {
        this.#hold(undefined);
        const { folder } = runs.state;
        if (folder) void toasts.reportErrors(() => this.#watch(folder.id));
      },
    );
    const isDue = (): boolean => this.isWaiting && this.#mayReplace();
    onChange(
      [this, runs, live, playback, dialogs],
      () => [isDue()],
      () => isDue() && void this.#inTurn(async () => void (isDue() && (await this.#open()))),
    );
  }

  /** Whether there is a newer recording than those that are open. */
  get isWaiting(): boolean {
    return this.state.match !== undefined || this.#replacedRuns().length > 0;
  }

  /** Goes to the newest tick of the newest recording, and stays there. */
  goToNewest(): Promise<void> {
    return this.#inTurn(() => this.#open());
  }

  #replacedRuns(): { id: string; fileId?: string }[] {
    const { runs, live } = this.session;
    return runs.state.all.filter(({ id }) => live.state[id]?.isReplaced && !this.#reopened.has(id));
  }

  #mayReplace(): boolean {
    const { runs, playback, dialogs } = this.session;
    const { all } = runs.state;
    const isLookedInto = !playback.state.staysAtNewest || all.some((run) => run.isUnsaved);
    return !dialogs.isBusy && (all.length === 0 || !isLookedInto);
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    return (this.#lastChange = this.#lastChange.then(() => this.session.toasts.reportErrors(change)));
  }

  async #open(): Promise<void> {
    const { environment, runs, playback } = this.session;
    const { match } = this.state;
    const replaced = match ? [] : this.#replacedRuns();
    for (const { id } of replaced) this.#reopened.add(id);
    this.set({ match: undefined });
    if (match) await runs.open(match);
    for (const { id, fileId } of replaced)
      await runs.open([await environment.host.reopen(fileId!)], { inPlaceOf: id });
    playback.goToNewest();
  }

  async #watch(folderId: string): Promise<void> {
    const { environment, runs, dialogs } = this.session;
    const isFollowed = (): boolean => runs.state.folder?.id === folderId;
    try {
      while (isFollowed()) {
        const startMs = Date.now();
        const arrival = dialogs.isBusy ? undefined : await environment.host.newRecordings(folderId);
        const waitMs = arrival
          ? 0
          : clamp(WAIT_PER_WORK * (Date.now() - startMs), POLL_MS.least, POLL_MS.most);
        if (arrival)
          await this.#inTurn(async () =>
            isFollowed() ? this.#takeIn(arrival) : this.#close(arrival.opened),
          );
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
    } finally {
      environment.host.close(folderId);
    }
  }

  async #takeIn({ opened, joinsMatch }: Arrival): Promise<void> {
    const { match } = this.state;
    if (!joinsMatch) this.#hold(opened);
    else if (match) this.set({ match: [...match, ...opened] });
    else await this.session.runs.open(opened, { beside: true, keepsShown: true });
  }

  #hold(match: OpenResult[] | undefined): void {
    this.#close(this.state.match ?? []);
    this.set({ match });
  }

  #close(opened: OpenResult[]): void {
    for (const result of opened) if ("file" in result) this.session.environment.host.close(result.file.id);
  }
}
