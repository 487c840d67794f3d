/** An image that a replay holds, as an asset or as an import of its code. */
export interface ImageFile {
  /** Its asset's name or its file's path, and then the addresses that a build gave it. */
  names: string[];
  bytes: Uint8Array<ArrayBuffer>;
}

export interface DecodedImage {
  names: string[];
  /** Absent where the bytes are not an image that the browser can read. */
  bitmap?: ImageBitmap;
}

const MAX_LISTED_NAMES = 8;
const MAX_NAME_LENGTH = 80;

const endsWithPath = (path: string, ending: string): boolean => `/${path}`.endsWith(`/${ending}`);

/** Without a query, and without the steps at its start that say nothing of which file it is. */
const plainPath = (name: string): string => name.split("?")[0].replace(/^(\.{0,2}\/)+/, "");

/** A run's images by name. A path may have more or fewer folders than the image's own, if only one image fits it. */
export class Images {
  readonly all: readonly DecodedImage[];
  readonly #byName = new Map<string, DecodedImage[]>();

  /** Of two images with one name, the later one counts. */
  constructor(all: readonly DecodedImage[]) {
    this.all = all;
    for (const image of all) for (const name of image.names) this.#byName.set(name, [image]);
  }

  get names(): string[] {
    return [...new Set(this.all.map(({ names }) => names[0]))].filter((name) => !name.startsWith("data:"));
  }

  readonly find = (name: string): ImageBitmap | undefined => {
    const found = this.#matching(name);
    return found.length === 1 ? found[0].bitmap : undefined;
  };

  /** Says why `find` gives nothing for this name. */
  describeAbsence(name: string): string {
    const found = this.#matching(name);
    const shown = JSON.stringify(name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name);
    if (found.length === 1)
      return `The image ${shown} cannot be read. It is damaged, too large, or of an unknown format.`;
    const names = found.length > 0 ? found.map((image) => image.names[0]) : this.names;
    const list = names.slice(0, MAX_LISTED_NAMES).join(", ") + (names.length > MAX_LISTED_NAMES ? ", …" : "");
    if (found.length > 0) return `Several images match ${shown}: ${list}.`;
    return `The replay has no image ${shown}. ${list ? `It has ${list}.` : "Import the file, or list it in the recording's `assets`."}`;
  }

  #matching(name: string): DecodedImage[] {
    if (!this.#byName.has(name)) {
      if (name.startsWith("data:")) return [];
      const path = plainPath(name);
      const where = (fits: (own: string) => boolean): DecodedImage[] => [
        ...new Set(
          this.all
            .flatMap(({ names }) => names.filter((own) => fits(plainPath(own))))
            .flatMap((own) => this.#byName.get(own)!),
        ),
      ];
      const same = where((own) => own === path);
      this.#byName.set(
        name,
        same.length > 0 ? same : where((own) => endsWithPath(own, path) || endsWithPath(path, own)),
      );
    }
    return this.#byName.get(name)!;
  }
}
