import { type BrowserWindow, screen } from "electron";
import * as v from "valibot";
import type { Settings } from "../host/settings.ts";

const KEY = "window";
const FIRST_SIZE = { width: 1440, height: 900 };

const Pixels = v.pipe(v.number(), v.integer());
const PlacementSchema = v.object({
  x: Pixels,
  y: Pixels,
  width: Pixels,
  height: Pixels,
  maximized: v.boolean(),
});

type Placement = v.InferOutput<typeof PlacementSchema>;

/** Where the last window was, moved and shrunk to fit, since its screen may have gone. */
export function lastPlacement(settings: Settings): Partial<Placement> {
  const stored = settings.load(KEY, PlacementSchema);
  const { workArea } = stored ? screen.getDisplayMatching(stored) : screen.getPrimaryDisplay();
  const width = Math.min((stored ?? FIRST_SIZE).width, workArea.width);
  const height = Math.min((stored ?? FIRST_SIZE).height, workArea.height);
  if (!stored) return { width, height };
  const x = Math.max(workArea.x, Math.min(stored.x, workArea.x + workArea.width - width));
  const y = Math.max(workArea.y, Math.min(stored.y, workArea.y + workArea.height - height));
  return { x, y, width, height, maximized: stored.maximized };
}

export function savePlacement(settings: Settings, window: BrowserWindow): void {
  settings.saveIfPossible(KEY, { ...window.getNormalBounds(), maximized: window.isMaximized() });
}
