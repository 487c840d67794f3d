// Files arrive when they will, and a scene must get each in the same tick live and on replay. So a file's arrival is
// held back from Phaser's loader. While any is awaited, each tick asks which have come, as an ambient value, and hands
// those to the loader. Their bytes are assets of the replay. A run that never had a page reads them as assets at once.
import * as Phaser from "phaser";
import type { InitContext } from "retick";
import { imageSize } from "./image-size.ts";
import { type Internal, withProperties, wrapMethod } from "./patch.ts";
import { StandInAudioBuffer, StandInImage } from "./stand-in/index.ts";
import { recorded } from "./tick.ts";

/** The page decodes all but "data", which Phaser parses itself. */
export type FileKind = "image" | "audio" | "font" | "video" | "data";

/** One of Phaser's `File` objects that a loader waits for. */
export interface AwaitedFile {
  id: string;
  kind: FileKind;
  url: string;
  file: Internal;
  /** Phaser's own way to begin the download, which ends in a call of `loader.nextFile`. */
  start(): void;
}

export interface Arrival {
  id: string;
  hasFailed?: boolean;
  asset?: string;
  width?: number;
  height?: number;
  /** Of a sound, in seconds. */
  duration?: number;
}

/** The live game's side of loading. */
export interface Downloads {
  start(awaited: AwaitedFile): void;
  /** Phaser's download of a file has ended. */
  onDownloaded(awaited: AwaitedFile, isOk: boolean): void;
  takeArrivals(): Arrival[];
}

export const isDataUrl = (url: string): boolean => url.startsWith("data:");

export const assetNameOf = ({ url, file }: AwaitedFile): string =>
  /^(data|blob):|^$/.test(url) ? `${file.type}/${file.key}` : url.replace(/^\.?\/+/, "");

/** Where a project has the files that it serves, from the simulation's folder. */
const PUBLIC_FOLDERS = ["", "public/", "../public/", "../../public/"];

function kindOf(file: Internal): FileKind {
  if (file.cache === file.loader.textureManager) return "image";
  return ["audio", "font", "video"].includes(file.type) ? file.type : "data";
}

function urlOf({ url, baseURL, loader }: Internal): string {
  if (typeof url !== "string") return "";
  return /^(\w+:|\/\/)/.test(url) ? url : (baseURL ?? loader.baseURL) + url;
}

function arrivalWithoutPage(awaited: AwaitedFile, ctx: InitContext): Arrival {
  const { id, kind, url } = awaited;
  if (kind !== "image" && kind !== "data") return { id };
  const arrivalOf = (bytes: Uint8Array, asset?: string): Arrival => {
    const size = kind === "image" ? imageSize(bytes) : {};
    if (size) return { id, asset, ...size };
    throw new Error(
      `The image "${awaited.file.key}" is not a PNG, JPEG, GIF or WebP file. Only those formats load outside a browser.`,
    );
  };
  if (url.includes(";base64,"))
    return arrivalOf(Uint8Array.from(atob(url.split(",")[1]), (character) => character.charCodeAt(0)));
  const names = PUBLIC_FOLDERS.map((folder) => folder + assetNameOf(awaited));
  for (const name of names) {
    let bytes: Uint8Array;
    try {
      bytes = ctx.asset(name);
    } catch {
      continue;
    }
    return arrivalOf(bytes, name);
  }
  throw new Error(`The game loads "${url}", but the run has no asset named ${names.join(", ")}.`);
}

export class Loading {
  /** The assets that hold fonts, by family. */
  readonly fonts = new Map<string, string>();
  private readonly awaited = new Map<string, AwaitedFile & { finish(isOk: boolean): void }>();
  private readonly downloads: Downloads | undefined;
  private fileCount = 0;

  constructor(downloads: Downloads | undefined) {
    this.downloads = downloads;
  }

  /** Phaser loads its default textures in this way too. */
  watchTextures(textures: Internal): void {
    textures.addBase64 = (key: string, url: string): unknown => {
      if (!textures.checkKey(key)) return textures;
      const file = { type: "base64", key, data: undefined };
      this.await({ kind: "image", url, file, start: () => undefined }, (isOk) => {
        const texture = isOk && textures.addImage(key, file.data);
        if (texture) textures.emit("onload", key, texture);
        else textures.emit("onerror", key);
      });
      return textures;
    };
  }

  watchLoader(loader: Internal): void {
    const nextFile = loader.nextFile.bind(loader) as (file: Internal, isOk: boolean) => void;
    const held = new Map<Internal, AwaitedFile>();
    loader.nextFile = (file: Internal, isOk: boolean): void =>
      held.has(file) ? this.downloads?.onDownloaded(held.get(file)!, isOk) : nextFile(file, isOk);

    wrapMethod(loader, "addFile", (addFile, [files]) => {
      for (const file of [files].flat()) {
        wrapMethod(file, "load", (start) => {
          const [kind, url] = [kindOf(file), urlOf(file)];
          const isAtHand = kind === "data" && (file.state === Phaser.Loader.FILE_POPULATED || isDataUrl(url));
          // Phaser calls it again to retry.
          if (isAtHand || held.has(file)) return start();
          file.onProgress = (): void => undefined;
          const finish = (isOk: boolean): void => {
            held.delete(file);
            Object.assign(file, { src: url, state: Phaser.Loader.FILE_LOADED, percentComplete: 1 });
            if (isOk) loader.emit("fileprogress", file, 1);
            const decoded = kind === "data" ? {} : { onProcess: () => file.onProcessComplete() };
            withProperties(file, decoded, () => nextFile(file, isOk));
          };
          this.await({ kind, url, file, start }, finish, (awaited) => held.set(file, awaited));
        });
      }
      return addFile(files);
    });
  }

  /** Hands the files that have come to their loaders. */
  deliver(ctx: InitContext): void {
    if (this.awaited.size === 0) return;
    const arrivals = recorded(
      "loaded files",
      () =>
        this.downloads?.takeArrivals() ??
        [...this.awaited.values()].map((awaited) => arrivalWithoutPage(awaited, ctx)),
    );
    for (const arrival of arrivals) {
      const awaited = this.awaited.get(arrival.id);
      if (!awaited) continue;
      this.awaited.delete(arrival.id);
      if (!arrival.hasFailed) this.fill(awaited, arrival, ctx);
      awaited.finish(!arrival.hasFailed);
    }
  }

  private await(
    request: Omit<AwaitedFile, "id">,
    finish: (isOk: boolean) => void,
    onAwaited?: (awaited: AwaitedFile) => void,
  ): void {
    const awaited = { ...request, id: `${++this.fileCount} ${request.file.key}`, finish };
    this.awaited.set(awaited.id, awaited);
    onAwaited?.(awaited);
    this.downloads?.start(awaited);
  }

  private fill({ kind, file }: AwaitedFile, arrival: Arrival, ctx: InitContext): void {
    const { asset, width, height, duration = 0 } = arrival;
    // Reading an asset is what puts it into the replay.
    const bytes = asset === undefined ? undefined : ctx.asset(asset);
    if (kind === "font" && asset) this.fonts.set(file.key, asset);
    if (this.downloads) return;
    if (kind === "image") file.data = new StandInImage(width, height, asset);
    else if (kind === "audio") file.data = new StandInAudioBuffer(duration);
    else if (kind === "data" && asset && bytes) {
      const isBinary = file.xhrSettings.responseType === "arraybuffer";
      const response = isBinary ? bytes.buffer : ctx.assetText(asset);
      file.xhrLoader = { response, responseText: isBinary ? "" : response, status: 200 };
    }
  }
}
