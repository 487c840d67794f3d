export { blobSource } from "./blob-source.ts";
export { downloadReplay, downloadSink } from "./download.ts";
export { storageSink, type StorageSink } from "./storage-sink.ts";
export {
  deleteStoredRecording,
  listStoredRecordings,
  readStoredRecording,
  type StoredRecording,
} from "./stored-recordings.ts";
export { uploadSink, type UploadOptions, type UploadSink } from "./upload-sink.ts";
