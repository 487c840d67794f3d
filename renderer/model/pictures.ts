// The game's own picture. A run that has a `render`, or any run under a view file, gets a picture worker beside its
// player. `Views` asks both for the same tick, and waits a little for the picture, so that the two are shown together.
import type { SimulationBundle } from "retick";
import { clamp } from "../numbers.ts";
import type { SuccessfulBuild } from "../host/host.ts";
import { type DecodedImage, Images } from "../protocol/images.ts";
import type { FrameView } from "../protocol/views.ts";
import type { WorkerClient } from "./environment.ts";
import { onChange, Part } from "./part.ts";
import { PictureCache } from "./picture-cache.ts";
import { decodeImages, PictureWorker } from "./picture-worker.ts";
import { withRemedy } from "./remedies.ts";
import { awaitingPicture, type RenderedFrame, withPicture } from "./rendered-frame.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

/** How long a view waits for its picture. A slower one follows by itself. */
const WAIT_MS = 250;

interface PicturesState {
  /** By run id. */
  images: Record<string, Images | undefined>;
  /** The ids of the shown runs that have a `render`, their own or the view's. */
  renderedIds: string[];
  showsRendering: boolean;
  showsShapes: boolean;
  highlightsDifferences: boolean;
  /** The file that `draw` and `render` are taken from. While it has an error, its last successful build stays in use. */
  view?: { name: string; build?: SuccessfulBuild; error?: string };
  /** Changes when a frame that has been shown would now come out differently. */
  revision: number;
}

/** What belongs to one player of a run. */
interface RunPictures {
  images: Promise<DecodedImage[]>;
  cache?: PictureCache;
  /** Whether its last picture came in time. Otherwise the next is not waited for. */
  isPrompt: boolean;
  wake?: () => void;
}

type Needs = "environment" | "runs" | "live" | "toasts";

export class Pictures extends Part<PicturesState, Needs> {
  readonly #byPlayer = new Map<WorkerClient, RunPictures>();
  #stopWatching: (() => void) | undefined;

  constructor(session: Pick<Session, Needs>) {
    super(session, {
      images: {},
      renderedIds: [],
      showsRendering: true,
      showsShapes: true,
      highlightsDifferences: false,
      revision: 0,
    });
    const { runs } = session;
    onChange(
      [runs],
      () => runs.shown.map((run) => run.player),
      () => this.#forgetOthers(),
    );
    session.live.onGrowth(({ run: { id }, keptTick }) => {
      for (const run of runs.shown)
        if (run.id === id) this.#byPlayer.get(run.player)?.cache?.dropAfter(keptTick);
    });
  }

  get hasRender(): boolean {
    return this.state.renderedIds.length > 0;
  }

  get viewBundle(): SimulationBundle | undefined {
    const { build } = this.state.view ?? {};
    return build && { code: build.code, sourceMap: build.sourceMap, hash: build.hash };
  }

  toggle(option: "showsRendering" | "showsShapes" | "highlightsDifferences"): void {
    this.set({ [option]: !this.state[option], revision: this.state.revision + 1 });
  }

  /** Ends the picture workers. The next view starts new ones. */
  restart(): void {
    for (const entry of this.#byPlayer.values()) {
      entry.cache?.worker.end();
      Object.assign(entry, { cache: undefined, isPrompt: false }).wake?.();
    }
    this.set({ revision: this.state.revision + 1 });
  }

  /** Asks for a view file, and uses it from each save on. */
  async chooseView(): Promise<void> {
    const stop = await this.session.environment.host.watchView((built) => {
      const { name } = built;
      if ("error" in built) {
        const build = this.state.view?.build?.path === built.path ? this.state.view.build : undefined;
        const isOther = build !== this.state.view?.build;
        this.set({ view: { name, build, error: withRemedy(built.error, built.remedyCode) } });
        if (isOther) this.restart();
      } else {
        this.set({ view: { name, build: built } });
        this.restart();
      }
    });
    if (!stop) return;
    this.#stopWatching?.();
    this.#stopWatching = stop;
  }

  closeView(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
    this.set({ view: undefined });
    this.restart();
  }

  /**
   * Another worker for the run's pictures, which the caller must end. One that `isAlone` has no player beside it, and
   * so gives the shapes too.
   */
  startWorker(
    run: ShownRun,
    { isAlone, onStall }: { isAlone?: boolean; onStall?: () => void },
  ): PictureWorker {
    return new PictureWorker(this.session.environment, run, {
      view: this.viewBundle,
      withShapes: isAlone === true,
      withRender: !isAlone || this.state.showsRendering,
      images: this.#of(run).images,
      onStall,
    });
  }

  /** Lets the picture be made while the player works on the same tick. */
  prepare(run: ShownRun, tick: number): void {
    const { info } = run;
    if (run.usesCode)
      this.#byPlayer.get(run.player)?.cache?.want(clamp(tick, info.firstTick, info.lastTick), info);
  }

  /** `before` is the frame that is on the screen. */
  async addTo(frame: FrameView, run: ShownRun, before: RenderedFrame | undefined): Promise<RenderedFrame> {
    if (!this.session.runs.shown.some(({ player }) => player === run.player)) return frame;
    const entry = this.#of(run);
    const { view, showsRendering } = this.state;
    if (!view?.build) this.#noteRender(run, frame.hasRender);
    if (!view?.build && !(frame.hasRender && showsRendering)) return frame;
    const cache = (entry.cache ??= this.#startCache(run, entry));
    cache.want(frame.tick, run.usesCode ? run.info : undefined);
    if (entry.isPrompt && !cache.at(frame.tick) && !cache.worker.failure) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((entry.wake = resolve), WAIT_MS)));
      clearTimeout(timer);
      entry.wake = undefined;
    }
    const picture = cache.at(frame.tick);
    entry.isPrompt = picture !== undefined;
    if (picture) this.#noteRender(run, picture.hasRender);
    if (picture) return withPicture(frame, picture, showsRendering);
    const renderFault = cache.worker.failure ?? cache.worker.stall;
    if (renderFault) return { ...frame, renderFault };
    // The simulation's own shapes would flash up in place of the view's, perhaps in other units.
    const standIn = view?.build ? { ...frame, picture: { shapes: [], view: before?.picture.view } } : frame;
    return awaitingPicture(standIn, before);
  }

  #noteRender({ id, signal }: ShownRun, hasRender: boolean | undefined): void {
    const { renderedIds } = this.state;
    if (hasRender === undefined || hasRender === renderedIds.includes(id) || signal.aborted) return;
    this.set({ renderedIds: hasRender ? [...renderedIds, id] : renderedIds.filter((other) => other !== id) });
  }

  #startCache(run: ShownRun, entry: RunPictures): PictureCache {
    const refresh = (): void => {
      if (entry.wake) entry.wake();
      else if (!entry.isPrompt) this.set({ revision: this.state.revision + 1 });
    };
    const worker = this.startWorker(run, { onStall: refresh });
    const cache = new PictureCache(worker, refresh);
    void worker.images.then(
      (images) => entry.cache === cache && !worker.failure && this.#setImages(run, images),
    );
    return cache;
  }

  /** Call it only once the player has shown a tick, since that loads the code and its images. */
  #of(run: ShownRun): RunPictures {
    const { environment } = this.session;
    let entry = this.#byPlayer.get(run.player);
    if (entry) return entry;
    const images = run.player
      .call("imageFiles", undefined)
      .then((files) => decodeImages(environment, files))
      .catch(() => []);
    this.#byPlayer.set(run.player, (entry = { images, isPrompt: false }));
    void images.then((decoded) => this.#setImages(run, new Images(decoded)));
    return entry;
  }

  #setImages({ id, player }: ShownRun, images: Images): void {
    if (this.#byPlayer.has(player)) this.set({ images: { ...this.state.images, [id]: images } });
  }

  #forgetOthers(): void {
    const { shown } = this.session.runs;
    for (const [player, entry] of this.#byPlayer) {
      if (shown.some((run) => run.player === player)) continue;
      entry.cache?.worker.end();
      this.#byPlayer.delete(player);
    }
    this.set({
      renderedIds: this.state.renderedIds.filter((id) => shown.some((run) => run.id === id)),
      images: Object.fromEntries(shown.map(({ id }) => [id, this.state.images[id]])),
    });
  }
}
