import { clamp } from "../numbers.ts";
import { onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

export interface SourcePlace {
  file: string;
  line: number;
}

/** A file as one run's code has it. */
export interface OpenFile {
  file: string;
  runId: string;
  /** Absent where the replay does not hold its text. */
  lines?: string[];
}

interface SourceState {
  /** Of the active run, the user's own first. Absent until they are read. */
  files?: string[];
  /** The selected line. */
  place?: SourcePlace;
  open?: OpenFile;
  error?: string;
  /** A new object each time that the code should scroll to the selected line. */
  reveal?: { takesFocus: boolean };
  searchText: string;
}

type Needs = "runs" | "playback" | "selection" | "preferences";

/** The file and the line that the Source panel shows. */
export class Source extends Part<SourceState, Needs> {
  #loadCount = 0;

  constructor(session: Pick<Session, Needs>) {
    super(session, { searchText: "" });
    const { runs, selection, preferences } = session;
    runs.onShownChange(({ isFresh }) => isFresh && this.reset());
    onChange(
      [this, runs, selection, preferences],
      () => [
        this.isShown,
        selection.activeRun?.signal,
        this.state.place?.file,
        this.state.files === undefined,
      ],
      () => this.isShown && void this.#load(selection.activeRun),
    );
  }

  get isShown(): boolean {
    return this.session.preferences.state.tab === "source" && this.session.runs.shown.length > 0;
  }

  /** Shows a line in the Source panel. `runId` makes that run the active one, and `tick` moves the playhead. */
  show(
    { file, line, runId, tick }: SourcePlace & { runId?: string; tick?: number },
    { takesFocus = false } = {},
  ): void {
    const { runs, playback, selection, preferences } = this.session;
    const runIndex = runs.shown.findIndex(({ id }) => id === runId);
    if (runIndex >= 0) selection.activate(runIndex);
    if (tick !== undefined) playback.seek(tick);
    this.set({ place: { file, line }, reveal: { takesFocus } });
    preferences.showTab("source");
  }

  /** The code takes the focus once, and not each time that it is mounted. */
  noteRevealed(): void {
    if (this.state.reveal?.takesFocus) this.set({ reveal: { takesFocus: false } });
  }

  /** Selects a line of the open file. */
  select(line: number): void {
    const { file, lines } = this.state.open ?? {};
    if (file !== undefined && lines) this.set({ place: { file, line: clamp(line, 1, lines.length) } });
  }

  search(searchText: string): void {
    this.set({ searchText });
  }

  async #load({ id: runId, reader, source: { ref: replay } }: ShownRun): Promise<void> {
    const loadCount = ++this.#loadCount;
    try {
      const files = await reader.call("sourceFiles", { replay });
      const file = this.state.place?.file ?? files.at(0);
      const isHeld = file !== undefined && files.includes(file);
      const lines = isHeld ? await reader.call("sourceLines", { replay, file }) : undefined;
      const open = file === undefined ? undefined : { file, runId, lines };
      if (loadCount === this.#loadCount) this.set({ files, open, error: undefined });
    } catch (error) {
      if (loadCount === this.#loadCount) this.set({ error: describeFailure(error).message });
    }
  }
}
