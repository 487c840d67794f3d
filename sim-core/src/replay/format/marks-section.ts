import { type BitReader, BitWriter } from "../../bits/index.ts";
import { type Mark, MARK_KINDS } from "../tick-record.ts";
import { type Chunk, chunkOfParts, ChunkType } from "./chunk.ts";
import { checkLimit, damaged, MAX_MARKS_PER_CHUNK } from "./limits.ts";
import { NameReader, NameWriter } from "./name-table.ts";
import { pack, readSection } from "./packed.ts";
import type { Sliced } from "./sliced.ts";

/** Encodes a marks section a few marks at a time. */
export class MarksEncoder {
  private readonly writer = new BitWriter();
  private readonly labels = new NameWriter();
  private previousTick: number;

  constructor(firstTick: number) {
    this.previousTick = firstTick;
  }

  encode(marks: readonly Mark[]): Uint8Array {
    const { writer } = this;
    checkLimit("The count of events in one tick", marks.length, MAX_MARKS_PER_CHUNK);
    writer.reset();
    for (const { kind, tick, label, data } of marks) {
      writer.writeSignedVarint(tick - this.previousTick);
      writer.writeU8(MARK_KINDS.indexOf(kind));
      this.labels.write(writer, label);
      writer.writeBytes(data);
      this.previousTick = tick;
    }
    return writer.finish();
  }

  /** Returns a function that undoes what is encoded after this call. */
  checkpoint(): () => void {
    const { previousTick } = this;
    const restoreLabels = this.labels.checkpoint();
    return () => {
      this.previousTick = previousTick;
      restoreLabels();
    };
  }
}

export function* markersChunk(markers: readonly Mark[]): Sliced<Chunk> {
  const firstTick = markers.reduce((least, { tick }) => Math.min(least, tick), Infinity);
  const lastTick = markers.reduce((most, { tick }) => Math.max(most, tick), 0);
  const payload = yield* pack([new MarksEncoder(firstTick).encode(markers)]);
  return yield* chunkOfParts(ChunkType.markers, firstTick, lastTick - firstTick + 1, payload);
}

export function readMarks(reader: BitReader, firstTick: number, tickCount: number): Mark[] {
  const section = readSection(reader);
  const labels = new NameReader();
  const marks: Mark[] = [];
  let tick = firstTick;
  while (section.remainingBytes > 0) {
    checkLimit("The count of events in a chunk", marks.length + 1, MAX_MARKS_PER_CHUNK);
    tick += section.readSignedVarint();
    if (tick < firstTick || tick >= firstTick + tickCount)
      throw damaged("it holds an event outside its ticks");
    // A kind from a later version still shows on the timeline.
    const kind = MARK_KINDS.at(section.readU8()) ?? "marker";
    marks.push({ kind, tick, label: labels.read(section), data: section.readBytes() });
  }
  return marks;
}
