import type { SimulationBundle } from "retick";
import type { Drawing } from "retick";
import { type DecodedImage, type ImageFile, Images } from "../protocol/images.ts";
import { unpackDrawing } from "../protocol/packed-drawing.ts";
import type { TickPicture } from "../protocol/pictures.ts";
import type { Environment, WorkerClient } from "./environment.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";

export type Picture = TickPicture<Drawing>;

export interface PictureWorkerOptions {
  view?: SimulationBundle;
  withShapes: boolean;
  /** Those of the replay. The view's are added. */
  images: Promise<readonly DecodedImage[]>;
}

export function decodeImages(environment: Environment, files: ImageFile[]): Promise<DecodedImage[]> {
  const decode = async ({ names, bytes }: ImageFile): Promise<DecodedImage> => ({
    names,
    bitmap: await environment.decodeImage(bytes).catch(() => undefined),
  });
  return Promise.all(files.map(decode));
}

/** The page's end of a worker that paints one run's ticks. Drawing code that hangs ends it. */
export class PictureWorker {
  /** Never rejects. */
  readonly images: Promise<Images>;
  /** Why it gives no more pictures. */
  failure: string | undefined;
  readonly #client: WorkerClient;
  #isDrawing = false;
  #lastCall: Promise<unknown>;

  constructor(environment: Environment, run: ShownRun, options: PictureWorkerOptions) {
    // A simulation that is slow or stuck is so in the player too, where the user decides about it.
    const onSilence = (seconds: number): void => {
      if (seconds === 0 || !this.#isDrawing) return;
      this.failure = `The drawing code did not finish in ${seconds} seconds, and was stopped. It may be in an endless loop.`;
      this.end();
    };
    this.#client = environment.startWorker([run.source], { hasWatchdog: true, onSilence });
    this.#lastCall = this.images = this.#start(environment, run, options).catch((error: unknown) => {
      this.failure ??= describeFailure(error).message;
      this.end();
      return new Images([]);
    });
  }

  /** Calls take turns. Undefined where the signal aborted it, or the worker has failed. */
  pictureAt(tick: number, signal?: AbortSignal): Promise<Picture | undefined> {
    const picture = this.#lastCall.then(() => this.#ask(tick, signal));
    this.#lastCall = picture;
    return picture;
  }

  backOff(): void {
    this.#client.backOff();
  }

  end(): void {
    this.#client.end();
  }

  readonly #onPartial = (isDrawing: boolean): void => void (this.#isDrawing = isDrawing);

  async #start(
    environment: Environment,
    run: ShownRun,
    { view, withShapes, images }: PictureWorkerOptions,
  ): Promise<Images> {
    const settings = { replay: run.source.ref, useCode: run.usesCode, view, withShapes };
    const ofView = await this.#client.call("startPictures", settings, { onPartial: this.#onPartial });
    const all = [...(await images), ...(await decodeImages(environment, ofView))];
    await this.#client.call("takeImages", all);
    return new Images(all);
  }

  async #ask(tick: number, signal: AbortSignal | undefined): Promise<Picture | undefined> {
    if (signal?.aborted) return undefined;
    try {
      const picture = await this.#client.call("pictureAt", { tick }, { signal, onPartial: this.#onPartial });
      return { ...picture, drawing: picture.drawing && unpackDrawing(picture.drawing) };
    } catch (error) {
      const { code, message } = describeFailure(error);
      if (code === "crashed") this.failure ??= message;
      return code === "cancelled" || code === "crashed" ? undefined : { tick, hash: NaN, fault: message };
    }
  }
}
