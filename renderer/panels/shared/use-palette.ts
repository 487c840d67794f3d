import type { Theme } from "../../model/settings.ts";
import { session, usePart } from "../../session.ts";
import { COLOURS, type Palette } from "../../widgets/canvas.ts";

const palettes = new Map<Theme, Palette>();

function paletteOf(theme: Theme): Palette {
  let palette = palettes.get(theme);
  if (!palette) {
    const style = getComputedStyle(document.documentElement);
    palette = Object.fromEntries(
      [...COLOURS, "font"].map((name) => [name, style.getPropertyValue(`--${name}`)]),
    ) as Palette;
    palettes.set(theme, palette);
  }
  return palette;
}

/** The theme's colours, for what is painted on a canvas. */
export const usePalette = (): Palette => paletteOf(usePart(session.preferences, (state) => state.theme));
