import { create } from "zustand";
import type { Box } from "../geometry.ts";

interface CameraState {
  /** The part of the world that fills a scene at zoom 1. */
  home?: Box;
  /** Absent until the user pans or zooms. */
  center?: { x: number; y: number };
  zoom: number;
  follows: boolean;
}

/** One camera serves both scenes. */
export const useCamera = create<CameraState>(() => ({ zoom: 1, follows: false }));

export const resetCamera = (): void => useCamera.setState(useCamera.getInitialState(), true);
