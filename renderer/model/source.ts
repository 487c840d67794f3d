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

export type SourceControl = "code" | "log" | "search";

interface SourceState {
  /** Of the active run, the user's own first. Absent until they are read. */
  files?: string[];
  /** The file to show, and the line to mark in it. */
  place?: { file: string; line?: number };
  /** The line whose hits are shown. It stays while the user looks at a caller or at another file. */
  selected?: SourcePlace;
  open?: OpenFile;
  error?: string;
  /** Changes when the code should scroll to the marked line. */
  revealCount: number;
  /** The control that is to take the focus as soon as it is there. */
  focus?: SourceControl;
  searchText: string;
  /** Whether the panel takes the place of the scene and the state. */
  isEnlarged?: boolean;
}

type Needs = "runs" | "playback" | "selection" | "preferences";

/** The file and the line that the Source panel shows. */
export class Source extends Part<SourceState, Needs> {
  #loadCount = 0;

  constructor(session: Pick<Session, Needs>) {
    super(session, { revealCount: 0, searchText: "" });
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

  /** Selects a line in the Source panel. `runId` makes that run the active one, and `tick` moves the playhead. */
  show({ file, line, runId, tick }: SourcePlace & { runId?: string; tick?: number }): void {
    const { runs, playback, selection } = this.session;
    const runIndex = runs.shown.findIndex(({ id }) => id === runId);
    if (runIndex >= 0) selection.activate(runIndex);
    if (tick !== undefined) playback.seek(tick);
    this.set({ selected: { file, line } });
    this.look({ file, line });
  }

  /** Shows a file, perhaps at a line, and leaves the selected line as it is. */
  look({ file, line }: { file: string; line?: number }): void {
    const { selected } = this.state;
    line ??= selected?.file === file ? selected.line : undefined;
    this.set({ place: { file, line }, revealCount: this.state.revealCount + 1 });
    this.session.preferences.showTab("source");
  }

  revealSelected(): void {
    const { selected, place } = this.state;
    if (selected && (!this.isShown || selected.file !== place?.file || selected.line !== place.line))
      this.look(selected);
  }

  /** `undefined` says that the control has taken it. */
  requestFocus(focus: SourceControl | undefined): void {
    this.set({ focus });
    if (focus) this.session.preferences.showTab("source");
  }

  /** Selects a line of the open file. */
  select(line: number): void {
    const { file, lines } = this.state.open ?? {};
    if (file === undefined || !lines) return;
    const place = { file, line: clamp(line, 1, lines.length) };
    this.set({ place, selected: place });
  }

  toggleEnlarged(): void {
    this.set({ isEnlarged: !(this.isShown && this.state.isEnlarged) });
    this.requestFocus("code");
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
      const read = isHeld ? await reader.call("sourceLines", { replay, file }) : undefined;
      if (loadCount !== this.#loadCount) return;
      // The same text keeps its editor, and so its scroll position.
      const before = this.state.open?.lines;
      const lines = read?.join("\n") === before?.join("\n") ? before : read;
      this.set({ files, open: file === undefined ? undefined : { file, runId, lines }, error: undefined });
    } catch (error) {
      if (loadCount === this.#loadCount) this.set({ error: describeFailure(error).message });
    }
  }
}
