import { RetickError } from "retick";

export const RECORDINGS = "recordings";
export const PIECES = "pieces";

export interface RecordingRow {
  id: string;
  name: string;
  startedAt: Date;
  byteSize: number;
  isFinished: boolean;
}

/** One write of a sink. */
export interface PieceRow {
  id: string;
  byteOffset: number;
  bytes: Uint8Array<ArrayBuffer>;
}

export function storageError(cause: unknown): RetickError {
  const isFull = cause instanceof Error && cause.name === "QuotaExceededError";
  const message = isFull
    ? "The browser's storage for this site is full. Delete old recordings with deleteStoredRecording."
    : `The browser's storage failed (${String(cause)}). Allow this site to keep data, or use downloadSink.`;
  return new RetickError("bad-input", message, { cause });
}

export function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(storageError(request.error));
  });
}

export async function openDatabase(): Promise<IDBDatabase> {
  let request: IDBOpenDBRequest;
  try {
    request = indexedDB.open("retick", 1);
  } catch (error) {
    throw storageError(error);
  }
  request.onupgradeneeded = () => {
    request.result.createObjectStore(RECORDINGS, { keyPath: "id" });
    request.result.createObjectStore(PIECES, { keyPath: ["id", "byteOffset"] });
  };
  return resultOf(request);
}

export function change(
  database: IDBDatabase,
  apply: (recordings: IDBObjectStore, pieces: IDBObjectStore) => void,
): Promise<void> {
  return new Promise<void>((resolve, reject) => {
    const transaction = database.transaction([RECORDINGS, PIECES], "readwrite");
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
    apply(transaction.objectStore(RECORDINGS), transaction.objectStore(PIECES));
    // Otherwise it waits for the page's event loop, which a hung game never reaches.
    transaction.commit();
  }).catch((error: unknown) => Promise.reject(storageError(error)));
}

/** A tab holds this lock while it records, and the browser takes it back when the tab dies. */
export function lockName(id: string): string {
  return `retick-recording-${id}`;
}
