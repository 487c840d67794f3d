import { change, lockName, openDatabase, type PieceRow, type RecordingRow } from "./database.ts";

export interface StorageSink {
  /** For `readStoredRecording` and `deleteStoredRecording`. */
  readonly id: string;
  write(bytes: Uint8Array): void;
  close(): Promise<void>;
}

function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36)).join("-");
}

/** Returns a function that releases the lock. Pages served over plain HTTP have no locks. */
function holdLock(id: string): Promise<() => void> {
  return new Promise((resolve) => {
    const goWithout = (): void => resolve(() => undefined);
    if (!navigator.locks) return goWithout();
    navigator.locks
      .request(lockName(id), () => new Promise<void>((release) => resolve(release)))
      .catch(goWithout);
  });
}

/**
 * A sink that commits each chunk to IndexedDB as it comes, so that the recording outlives a crashed tab.
 * Storage fails late, so a failure is thrown by the next `write` or by `close`.
 */
export async function storageSink(name: string): Promise<StorageSink> {
  const database = await openDatabase();
  const row: RecordingRow = { id: randomId(), name, startedAt: new Date(), byteSize: 0, isFinished: false };
  const releaseLock = await holdLock(row.id);
  let failure: unknown;
  // Transactions on the same stores end in the order of their start.
  let lastWrite = Promise.resolve();
  let closing: Promise<void> | undefined;

  async function finish(): Promise<void> {
    try {
      await lastWrite;
      if (failure) throw failure;
      await change(database, (recordings) => recordings.put({ ...row, isFinished: true }));
    } finally {
      database.close();
      releaseLock();
    }
  }

  return {
    id: row.id,
    write(bytes) {
      if (failure) throw failure;
      // A copy, since storing a view stores the whole buffer behind it.
      const piece: PieceRow = { id: row.id, byteOffset: row.byteSize, bytes: new Uint8Array(bytes) };
      row.byteSize += bytes.length;
      lastWrite = change(database, (recordings, pieces) => {
        pieces.put(piece);
        recordings.put(row);
      }).catch((error: unknown) => void (failure ??= error));
    },
    close: () => (closing ??= finish()),
  };
}
