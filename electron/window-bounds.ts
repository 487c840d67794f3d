import { type BrowserWindow, type Rectangle, screen } from "electron";
import { isFlag, isShaped } from "../host/calls.ts";
import type { Settings } from "../host/settings.ts";

const KEY = "window";
const FIRST_SIZE = { width: 1440, height: 900 };

type Placement = Rectangle & { maximized: boolean };

const isPixels = (value: unknown): value is number => Number.isInteger(value);
const isPlacement = isShaped<Placement>({
  x: isPixels,
  y: isPixels,
  width: isPixels,
  height: isPixels,
  maximized: isFlag,
});

/** Where the last window was, moved and shrunk to fit, since its screen may have gone. */
export function lastPlacement(settings: Settings): Partial<Placement> {
  const stored = settings.load(KEY);
  const known = isPlacement(stored);
  const { workArea } = known ? screen.getDisplayMatching(stored) : screen.getPrimaryDisplay();
  const width = Math.min((known ? stored : FIRST_SIZE).width, workArea.width);
  const height = Math.min((known ? stored : FIRST_SIZE).height, workArea.height);
  if (!known) return { width, height };
  const x = Math.max(workArea.x, Math.min(stored.x, workArea.x + workArea.width - width));
  const y = Math.max(workArea.y, Math.min(stored.y, workArea.y + workArea.height - height));
  return { x, y, width, height, maximized: stored.maximized };
}

export function savePlacement(settings: Settings, window: BrowserWindow): void {
  settings.saveIfPossible(KEY, { ...window.getNormalBounds(), maximized: window.isMaximized() });
}
