import type { Theme } from "../../model/settings.ts";
import { session, usePart } from "../../session.ts";
import { readPalette, type Palette } from "../../widgets/canvas.ts";

const palettes = new Map<Theme, Palette>();

function paletteOf(theme: Theme): Palette {
  if (!palettes.has(theme)) palettes.set(theme, readPalette());
  return palettes.get(theme)!;
}

/** The theme's colours, for what is painted on a canvas. */
export const usePalette = (): Palette => paletteOf(usePart(session.preferences, (state) => state.theme));
