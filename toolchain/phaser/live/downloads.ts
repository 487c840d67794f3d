import { type Arrival, assetNameOf, type AwaitedFile, type Downloads } from "../loading.ts";
import type { Internal } from "../patch.ts";

/** What the app's worker can decode. Any other image is stored as a PNG of its pixels. */
const BITMAP_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/;

/** Lets Phaser decode a file, and keeps from its loader that this is done. */
function decode(file: Internal): Promise<boolean> {
  return new Promise<boolean>((resolve) => {
    file.onProcessComplete = () => resolve(true);
    file.onProcessError = () => resolve(false);
    file.onProcess();
  }).finally(() => {
    delete file.onProcessComplete;
    delete file.onProcessError;
  });
}

async function imageBytes({ data: image, xhrLoader }: Internal): Promise<ArrayBuffer> {
  const response: unknown = xhrLoader?.response;
  if (response instanceof Blob && BITMAP_TYPE.test(response.type)) return response.arrayBuffer();
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")!.drawImage(image, 0, 0, image.width, image.height);
  return (await canvas.convertToBlob()).arrayBuffer();
}

async function bytesOf({ kind, file, url }: AwaitedFile): Promise<ArrayBuffer | string | undefined> {
  if (kind === "image") return imageBytes(file);
  if (kind === "font") return (await fetch(url)).arrayBuffer();
  // A sound is not heard on replay, so only its length is kept.
  const response: unknown = kind === "data" ? file.xhrLoader?.response : undefined;
  return typeof response === "string" || response instanceof ArrayBuffer ? response : undefined;
}

/** Loads a live game's files with Phaser's own code, and keeps their bytes until the recording has read them. */
export class PageDownloads implements Downloads {
  readonly assets = new Map<string, ArrayBuffer | string>();
  private readonly names = new Set<string>();
  private readonly arrivals: Arrival[] = [];
  private readonly warn: (text: string) => void;

  constructor(warn: (text: string) => void) {
    this.warn = warn;
  }

  start(awaited: AwaitedFile): void {
    const { file, url, start } = awaited;
    // After the tick, so that nothing of the download is recorded as the game's.
    queueMicrotask(() => {
      if (file.loader) return start();
      file.data = Object.assign(new Image(), { src: url });
      const arrive = (isOk: boolean) => (): void => void this.arrive(awaited, isOk);
      Object.assign(file.data, { onload: arrive(true), onerror: arrive(false) });
    });
  }

  onDownloaded(awaited: AwaitedFile, isOk: boolean): void {
    const isDecoded = isOk && awaited.kind !== "data" ? decode(awaited.file).catch(() => false) : isOk;
    void Promise.resolve(isDecoded).then((isUsable) => this.arrive(awaited, isUsable));
  }

  takeArrivals(): Arrival[] {
    return this.arrivals.splice(0);
  }

  private async arrive(awaited: AwaitedFile, isOk: boolean): Promise<void> {
    const { id, kind, file } = awaited;
    if (!isOk) return void this.arrivals.push({ id, hasFailed: true });
    const arrival: Arrival = { id };
    if (kind === "image") Object.assign(arrival, { width: file.data.width, height: file.data.height });
    if (kind === "audio") arrival.duration = file.data.duration;
    const content = await bytesOf(awaited).catch(({ message }: Error) =>
      this.warn(`"${file.key}" is missing from the replay's picture, since it cannot be read: ${message}`),
    );
    if (content !== undefined) {
      // An address may give something else the second time.
      const name = assetNameOf(awaited);
      arrival.asset = this.names.has(name) ? `${id}/${name}` : name;
      this.names.add(name);
      this.assets.set(arrival.asset, content);
    }
    this.arrivals.push(arrival);
  }
}
