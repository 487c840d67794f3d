import "./stand-in/index.ts";

export type {
  PhaserEvent,
  PhaserInput,
  PhaserKeyEvent,
  PhaserMouseEvent,
  PhaserPageEvent,
  PhaserTouchEvent,
} from "./input.ts";
export { type PhaserRecording, recordPhaserGame } from "./live/record.ts";
export {
  definePhaserSimulation,
  type PhaserSimulation,
  type PhaserSimulationOptions,
  type PhaserState,
} from "./simulation.ts";
