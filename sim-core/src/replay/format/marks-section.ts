import type { BitReader, BitWriter } from "../../bits/index.ts";
import { type Mark, MARK_KINDS } from "../tick-record.ts";
import { checkLimit, damaged, MAX_MARKS_PER_CHUNK } from "./limits.ts";
import { NameReader, NameWriter } from "./name-table.ts";
import { readSection, writeSection } from "./packed.ts";

export function writeMarks(writer: BitWriter, firstTick: number, marks: readonly Mark[]): void {
  checkLimit("The count of events in one second", marks.length, MAX_MARKS_PER_CHUNK);
  writeSection(writer, (section) => {
    const labels = new NameWriter();
    let previousTick = firstTick;
    for (const { kind, tick, label, data } of marks) {
      section.writeSignedVarint(tick - previousTick);
      section.writeU8(MARK_KINDS.indexOf(kind));
      labels.write(section, label);
      section.writeBytes(data);
      previousTick = tick;
    }
  });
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
