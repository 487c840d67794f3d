import type { SetupContext, Untyped } from "./definition.ts";
import type { Coordinate, ViewOptions } from "./scene.ts";

/** The DOM's type of that name, in a project that has the DOM's types. */
type DomType<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Type }> ? Type : Untyped;

export interface RenderContext<Config = unknown> extends Omit<SetupContext<Config>, "ambient"> {
  /** Set its size, and ask it for a 2D or a WebGL context. */
  readonly canvas: DomType<"OffscreenCanvas">;
  /** The bitmap of an asset, or of an imported image by its file's name or by what the import gave. */
  readonly image: (name: string) => DomType<"ImageBitmap">;
  /** A name of each image that `image` can give. */
  readonly images: readonly string[];
}

export interface RenderFrameContext {
  readonly tick: number;
  /** Says which part of the world the canvas shows, so that shapes and marks lie in the right places over it. */
  readonly view: (
    x: Coordinate,
    y: Coordinate,
    width: Coordinate,
    height: Coordinate,
    options?: ViewOptions,
  ) => void;
}

/** Paints one state on the canvas. Ticks come in any order. */
export type RenderFrame<State = Untyped> = (state: State, frame: RenderFrameContext) => unknown;

/** An image file that a bundle's modules import. */
export interface ImportedImage {
  /** Its path from the simulation's folder, and then the addresses that a build gave it. */
  names: string[];
  /** Absent where one of the names is a data URL. */
  base64?: string;
}
