// Pictures of ticks other than the playhead's: for the pointer over the timeline, and for an export. They come from
// workers of their own, so the scenes keep their places in the run. Those start when they are first needed, and end
// when they have been idle for a while, since each holds a whole simulation.
import { coalesce } from "./coalesce.ts";
import { onChange, Part } from "./part.ts";
import type { PictureWorker } from "./picture-worker.ts";
import { contains } from "./playback.ts";
import { withBitmap } from "./rendered-frame.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

export const THUMBNAIL_SIZE = { width: 224, height: 140 };
/** A pointer that only passes over the timeline, or comes to click, asks for nothing. */
const DWELL_MS = 150;
const IDLE_MS = 120_000;
const NO_PATHS: ReadonlySet<string> = new Set();

export interface Thumbnail {
  /** Without code, it may lie before the tick that was asked for. */
  tick: number;
  /** A data URL. */
  url: string;
}

interface ThumbnailOptions {
  size: typeof THUMBNAIL_SIZE;
  differing?: ReadonlySet<string>;
  signal?: AbortSignal;
}

interface ThumbnailsState {
  /** Of the shown runs, in their order. While the pointer moves, they may be of a tick that it has left. */
  hovered: (Thumbnail | undefined)[];
}

type Needs = "environment" | "runs" | "pictures" | "views" | "camera";

export class Thumbnails extends Part<ThumbnailsState, Needs> {
  readonly #workers = new Map<string, PictureWorker>();
  readonly #request = coalesce(() => this.#fetchHovered());
  #hover: { tick: number; stop: AbortController } | undefined;
  #dwell: ReturnType<typeof setTimeout> | undefined;
  #idle: ReturnType<typeof setTimeout> | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, { hovered: [] });
    const { runs, pictures } = session;
    onChange(
      [runs, pictures],
      () => [
        pictures.state.view?.build,
        pictures.state.showsRendering,
        ...runs.shown.map((run) => run.player),
      ],
      () => {
        this.#endWorkers();
        this.set({ hovered: [] });
        if (this.#hover) this.#request();
      },
    );
  }

  hover(tick: number): void {
    const before = this.#hover;
    before?.stop.abort();
    this.#hover = { tick, stop: new AbortController() };
    if (before && this.#dwell === undefined) return this.#request();
    this.#dwell ??= setTimeout(() => ((this.#dwell = undefined), this.#request()), DWELL_MS);
  }

  leave(): void {
    this.#hover?.stop.abort();
    clearTimeout(this.#dwell);
    this.#hover = this.#dwell = undefined;
    this.set({ hovered: [] });
  }

  /** Undefined where the run has nothing to show at that tick, or the signal has aborted the work. */
  async paint(run: ShownRun, tick: number, options: ThumbnailOptions): Promise<Thumbnail | undefined> {
    const { environment, runs, pictures, views, camera } = this.session;
    const { size, differing = NO_PATHS, signal } = options;
    if (!contains(run.info, tick) || run.signal.aborted || !views.of(run)) return undefined;
    // Drawing code that hung at one tick may well paint another.
    if (this.#workers.get(run.id)?.failure) this.#workers.delete(run.id);
    const worker = this.#workers.get(run.id) ?? pictures.startWorker(run, { isAlone: true });
    this.#workers.set(run.id, worker);
    this.#putOffEnd();
    const made = await worker.pictureAt(tick, signal, () => this.#putOffEnd());
    this.#putOffEnd();
    if (!made?.drawing) return undefined;
    const { picture, rendering } = withBitmap(made.drawing, made.hasDraw === true, made);
    if (!rendering && picture.shapes.length === 0 && !picture.solids?.length) return undefined;
    if (rendering && !pictures.state.showsShapes) rendering.hidesShapes = true;
    const runIndex = runs.shown.findIndex(({ id }) => id === run.id);
    const still = {
      picture,
      rendering,
      runIndex,
      differing,
      images: await worker.images,
      seen: camera.state,
    };
    const url = environment.paintStill(still, size.width, size.height);
    made.bitmap?.close();
    return { tick: made.tick, url };
  }

  async #fetchHovered(): Promise<void> {
    const { runs, camera } = this.session;
    const { shown } = runs;
    if (!this.#hover || !(camera.state.bounds ?? camera.state.extent)) return;
    const { tick, stop } = this.#hover;
    const hovered = await Promise.all(
      shown.map((run) => this.paint(run, tick, { size: THUMBNAIL_SIZE, signal: stop.signal })),
    );
    const isCutShort = stop.signal.aborted && hovered.includes(undefined);
    if (this.#hover && !isCutShort && !shown.some((run) => run.signal.aborted)) this.set({ hovered });
  }

  /** A simulation that is stuck makes no progress, and so is ended as an idle one is. */
  #putOffEnd(): void {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#endWorkers(), IDLE_MS);
  }

  #endWorkers(): void {
    for (const worker of this.#workers.values()) worker.end();
    this.#workers.clear();
  }
}
