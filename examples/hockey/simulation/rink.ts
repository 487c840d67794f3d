import type { Vec2 } from "retick";

export type Side = "left" | "right";

export interface Disc {
  pos: Vec2;
  vel: Vec2;
}

export interface State {
  puck: Disc;
  mallets: Record<Side, Disc>;
  score: Record<Side, number>;
}

/** The keys that each player holds, as a sum of `KEYS`. */
export type Input = Record<Side, number>;

export const SIDES: readonly Side[] = ["left", "right"];
export const KEYS = { up: 1, down: 2, left: 4, right: 8 } as const;
export const RINK = { width: 480, height: 280, goalTop: 90, goalBottom: 190 } as const;
export const PUCK_RADIUS = 9;
export const MALLET_RADIUS = 18;
export const COLOURS = {
  left: "#4aa8ff",
  right: "#ff6b57",
  puck: "#f2f5f8",
  ice: "#151d26",
  line: "#2f3d4c",
} as const;
