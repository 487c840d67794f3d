import type { Drawing, SimulationBundle } from "retick";
import { type DecodedImage, type ImageFile, Images } from "../protocol/images.ts";
import { unpackDrawing } from "../protocol/packed-drawing.ts";
import type { TickPicture } from "../protocol/pictures.ts";
import type { CallOptions, Environment, WorkerClient } from "./environment.ts";
import { describeFailure } from "./remedies.ts";
import type { ShownRun } from "./runs.ts";

/** Drawing code that is silent for longer is ended. Compiling shaders with no GPU can take many seconds. */
const LONGEST_SILENCE_SECONDS = 30;

export type Picture = TickPicture<Drawing>;

export interface PictureWorkerOptions {
  view?: SimulationBundle;
  withShapes: boolean;
  withRender: boolean;
  /** Those of the replay. The view's are added. */
  images: Promise<readonly DecodedImage[]>;
  /** Called when `stall` changes. */
  onStall?(): void;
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
  /** Why it paints no more pictures. */
  failure: string | undefined;
  /** Says so while the drawing code has been running for long. */
  stall: string | undefined;
  readonly #client: WorkerClient;
  #isDrawing = false;
  #lastCall: Promise<unknown>;

  constructor(environment: Environment, run: ShownRun, { onStall, ...options }: PictureWorkerOptions) {
    // A slow or stuck simulation also holds up the player, where the user decides about it.
    const onSilence = (seconds: number): void => {
      if (!this.#isDrawing) return;
      const stall = `The drawing code has not finished in ${seconds} seconds. It may be in an endless loop.`;
      this.stall = seconds === 0 ? undefined : stall;
      if (seconds >= LONGEST_SILENCE_SECONDS) {
        this.failure = `${stall} It was stopped.`;
        this.end();
      }
      onStall?.();
    };
    this.#client = environment.startWorker([run.source], { hasWatchdog: true, onSilence });
    this.#lastCall = this.images = this.#start(environment, run, options).catch((error: unknown) => {
      this.failure ??= describeFailure(error).message;
      this.end();
      return new Images([]);
    });
  }

  /** Calls take turns. Undefined where the signal aborted it, or the worker has failed. */
  pictureAt(tick: number, signal?: AbortSignal, onProgress?: () => void): Promise<Picture | undefined> {
    const picture = this.#lastCall.then(() => this.#ask(tick, { signal, onProgress }));
    this.#lastCall = picture;
    return picture;
  }

  end(): void {
    this.#client.end();
  }

  readonly #onPartial = (isDrawing: boolean): void => void (this.#isDrawing = isDrawing);

  async #start(
    environment: Environment,
    run: ShownRun,
    { images, ...wanted }: PictureWorkerOptions,
  ): Promise<Images> {
    const settings = { replay: run.source.ref, useCode: run.usesCode, ...wanted };
    const ofView = await this.#client.call("startPictures", settings, { onPartial: this.#onPartial });
    const all = [...(await images), ...(await decodeImages(environment, ofView))];
    await this.#client.call("takeImages", all);
    return new Images(all);
  }

  async #ask(tick: number, options: CallOptions<boolean>): Promise<Picture | undefined> {
    if (options.signal?.aborted) return undefined;
    try {
      const picture = await this.#client.call(
        "pictureAt",
        { tick },
        { ...options, onPartial: this.#onPartial },
      );
      return { ...picture, drawing: picture.drawing && unpackDrawing(picture.drawing) };
    } catch (error) {
      const { code, message } = describeFailure(error);
      if (code === "crashed") this.failure ??= message;
      return code === "cancelled" || code === "crashed" ? undefined : { tick, hash: NaN, fault: message };
    }
  }
}
