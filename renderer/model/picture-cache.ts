// Going back costs a picture worker a restore and some steps, on top of the painting. So pictures are kept, and while
// the user steps back, those of the ticks ahead are made in batches, each in one pass forward.
import type { TickRange } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import type { Picture, PictureWorker } from "./picture-worker.ts";

const BUDGET_BYTES = 128 * 2 ** 20;
const MAX_PICTURES = 64;
const BATCH_TICKS = 8;
/** Roughly, on the page. */
const SHAPE_BYTES = 200;

const bytesOf = ({ bitmap, drawing }: Picture): number =>
  (bitmap ? 4 * bitmap.width * bitmap.height : 0) + SHAPE_BYTES * (drawing?.shapes.length ?? 0);

/** The pictures around one tick, which is the one that is wanted now. */
export class PictureCache {
  readonly worker: PictureWorker;
  readonly #pictures = new Map<number, Picture>();
  readonly #onChange: () => void;
  readonly #work = coalesce(() => this.#fill());
  #tick = NaN;
  /** The ticks to make ahead of time, in order. */
  #batch: number[] = [];
  #asked: { tick: number; stop: AbortController; isTakenBack?: boolean } | undefined;

  /** `onChange` is called when the wanted picture has come, or the worker has failed. */
  constructor(worker: PictureWorker, onChange: () => void) {
    this.worker = worker;
    this.#onChange = onChange;
  }

  at(tick: number): Picture | undefined {
    return this.#pictures.get(tick);
  }

  /** With a range, a step back has the ticks before it made too. */
  want(tick: number, range?: TickRange): void {
    if (tick === this.#tick) return;
    const isStepBack = tick < this.#tick && this.#tick - tick <= 2;
    this.#tick = tick;
    this.#batch = range && isStepBack ? this.#batchBefore(tick, range.firstTick) : [];
    if (this.#asked && this.#asked.tick !== tick && !isStepBack) this.#asked.stop.abort();
    this.#work();
  }

  /** For the ticks that a rollback has undone. */
  dropAfter(lastTick: number): void {
    for (const tick of this.#pictures.keys()) if (tick > lastTick) this.#pictures.delete(tick);
    this.#batch = this.#batch.filter((tick) => tick <= lastTick);
    if (this.#asked && this.#asked.tick > lastTick) this.#asked.isTakenBack = true;
    if (this.#tick > lastTick) this.#tick = NaN;
  }

  #batchBefore(tick: number, firstTick: number): number[] {
    const unfinished = this.#batch.filter((earlier) => earlier < tick && !this.at(earlier));
    if (unfinished.length > 0) return unfinished;
    const [sample] = this.#pictures.values();
    const count = Math.min(BATCH_TICKS, Math.floor(BUDGET_BYTES / (sample ? bytesOf(sample) : 0) / 5));
    let end = tick;
    while (this.at(end - 1) || end - 1 === this.#asked?.tick) end--;
    if (tick - end >= count) return [];
    // The next tick alone comes sooner than at the end of a batch.
    const next = end === tick ? [--end] : [];
    return [...next, ...Array.from({ length: count }, (_, at) => end - count + at)].filter(
      (earlier) => earlier >= firstTick,
    );
  }

  async #fill(): Promise<void> {
    for (;;) {
      const tick = [this.#tick, ...this.#batch].find((wanted) => !this.at(wanted));
      if (tick === undefined || Number.isNaN(tick)) return;
      const stop = new AbortController();
      this.#asked = { tick, stop };
      const picture = await this.worker.pictureAt(tick, stop.signal);
      const { isTakenBack } = this.#asked;
      this.#asked = undefined;
      if (isTakenBack) continue;
      this.#batch = this.#batch.filter((other) => other !== tick);
      if (picture) this.#keep(tick, picture);
      if ((picture && tick === this.#tick) || this.worker.failure) this.#onChange();
      if (!picture && !stop.signal.aborted) return;
    }
  }

  #keep(tick: number, picture: Picture): void {
    const pictures = this.#pictures.set(tick, picture);
    const most = Math.max(1, Math.min(MAX_PICTURES, Math.floor(BUDGET_BYTES / bytesOf(picture))));
    const distance = (other: number): number => Math.abs(other - this.#tick);
    for (const far of [...pictures.keys()].sort((a, b) => distance(a) - distance(b)).slice(most))
      pictures.delete(far);
  }
}
