import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import type { Mark, TickRecord } from "../tick-record.ts";

// Roughly what read chunks hold in memory, which can be many thousand times their size in the file.

/** What an engine spends on a record, a mark, an ambient read or a correction, besides its content. */
const ITEM_BYTES = 128;

export function memoryOfMarks(marks: readonly Mark[]): number {
  return marks.reduce((sum, { label, data }) => sum + ITEM_BYTES + label.length + data.length, 0);
}

export function memoryOfSnapshots(snapshots: readonly Snapshot[]): number {
  return snapshots.reduce((sum, snapshot) => sum + snapshotByteLength(snapshot), 0);
}

export function memoryOfTicks(records: readonly TickRecord[]): number {
  let sum = 0;
  records.forEach(({ input, marks, ambient }, at) => {
    sum += ITEM_BYTES + memoryOfMarks(marks) + (at > 0 && input === records[at - 1].input ? 0 : input.length);
    if (!ambient) return;
    for (const { corrections } of ambient.math) sum += (1 + corrections.size) * ITEM_BYTES;
    for (const { name, key = "", value } of ambient.reads)
      sum += ITEM_BYTES + name.length + key.length + (typeof value === "number" ? 0 : value.length);
  });
  return sum;
}
