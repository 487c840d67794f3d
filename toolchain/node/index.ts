export { bundleSimulation, type BuiltSimulation, type BundleOptions } from "../bundle/index.ts";
export { collectHandler, type CollectHandler, type CollectOptions } from "../collector/handler.ts";
export { assetsBeside } from "./assets.ts";
export { fileSink, type FileSink } from "./file-sink.ts";
export { openFileSource, type FileSource } from "./file-source.ts";
export { readConfigFile, readInputsFile } from "./input-files.ts";
export {
  findReplayFiles,
  openReplayFile,
  verifyReplayFile,
  type BuildsOption,
  type ReplayFile,
} from "./replay-files.ts";
