import { RetickError } from "retick";
import { change, lockName, openDatabase, PIECES, RECORDINGS, resultOf } from "./database.ts";
import type { PieceRow, RecordingRow } from "./database.ts";

export interface StoredRecording {
  id: string;
  name: string;
  startedAt: Date;
  byteSize: number;
  /** `interrupted`: its tab crashed or closed before the run finished. It opens up to its last whole chunk. */
  status: "recording" | "finished" | "interrupted";
}

const PIECES_PER_READ = 1000;

async function withDatabase<Result>(use: (database: IDBDatabase) => Promise<Result>): Promise<Result> {
  const database = await openDatabase();
  try {
    return await use(database);
  } finally {
    database.close();
  }
}

function piecesFrom(id: string, byteOffset: number): IDBKeyRange {
  return IDBKeyRange.bound([id, byteOffset], [id, Infinity]);
}

/** A write that failed leaves a gap, and what came after it is of no use. */
function upToGap(pieces: PieceRow[], startOffset: number): PieceRow[] {
  const endOf = (piece?: PieceRow): number => (piece ? piece.byteOffset + piece.bytes.length : startOffset);
  const gap = pieces.findIndex((piece, index) => piece.byteOffset !== endOf(pieces[index - 1]));
  return gap < 0 ? pieces : pieces.slice(0, gap);
}

/** What `storageSink` has stored for this site, newest first. */
export async function listStoredRecordings(): Promise<StoredRecording[]> {
  const rows = await withDatabase((database) =>
    resultOf<RecordingRow[]>(database.transaction(RECORDINGS).objectStore(RECORDINGS).getAll()),
  );
  const heldLocks = new Set((await navigator.locks?.query())?.held?.map(({ name }) => name));
  return rows
    .map(({ isFinished, ...row }): StoredRecording => {
      const unfinished = heldLocks.has(lockName(row.id)) ? "recording" : "interrupted";
      return { ...row, status: isFinished ? "finished" : unfinished };
    })
    .sort((a, b) => b.startedAt.getTime() - a.startedAt.getTime());
}

/** The replay file, as far as it was stored. Open it through `blobSource`, or pass it to `downloadReplay`. */
export function readStoredRecording(id: string): Promise<Blob> {
  return withDatabase(async (database) => {
    let file = new Blob([]);
    for (;;) {
      const store = database.transaction(PIECES).objectStore(PIECES);
      const pieces = await resultOf<PieceRow[]>(store.getAll(piecesFrom(id, file.size), PIECES_PER_READ));
      const unbroken = upToGap(pieces, file.size);
      file = new Blob([file, ...unbroken.map(({ bytes }) => bytes)]);
      if (unbroken.length < PIECES_PER_READ) break;
    }
    if (file.size > 0) return file;
    throw new RetickError(
      "bad-input",
      `No recording is stored under the id "${id}". See listStoredRecordings().`,
    );
  });
}

export function deleteStoredRecording(id: string): Promise<void> {
  return withDatabase((database) =>
    change(database, (recordings, pieces) => {
      recordings.delete(id);
      pieces.delete(piecesFrom(id, 0));
    }),
  );
}
