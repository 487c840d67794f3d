export type { CostlyPath } from "./costly-paths.ts";
export { attachCode } from "./attach-code.ts";
export { compareReplays, type Comparison } from "./compare.ts";
export { FORMAT_VERSION } from "./format/chunk.ts";
export type { ReplayHeader, StatesOption } from "./format/header.ts";
export type { Frame } from "./engine/frame.ts";
export { findFirstDivergence } from "./narrow-comparison.ts";
export { Player, type PlayerOptions, type SeekOptions } from "./player.ts";
export type { ByteSource } from "./reading/byte-source.ts";
export { type OpenOptions, Replay } from "./reading/replay.ts";
export {
  type Desync,
  DesyncDetector,
  type DesyncDetectorOptions,
  type TickHash,
} from "./recording/desync-detector.ts";
export type { AssetContent, LiveStart, RecordingOptions, RunOptions } from "./recording/options.ts";
export type { Recording } from "./recording/recording.ts";
export type { GameEvent, Run } from "./recording/run.ts";
export type { Sink, SinkControl } from "./recording/sink.ts";
export { startRecording, startRun } from "./recording/start.ts";
export type { Failure, Mark, OutsideWrite, TickRange, TickRecord } from "./tick-record.ts";
export { type BrokenInvariant, type Verification, type VerifyOptions, verifyReplay } from "./verify.ts";
export type { WorkOptions } from "./work.ts";
