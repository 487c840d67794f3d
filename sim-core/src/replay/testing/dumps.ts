import { DumpImporter, type Imported, type ImportOptions } from "../dump/importer.ts";
import { Replay } from "../index.ts";

export const lineOf = (tick: number, state: string, more = ""): string =>
  `{"tick":${tick},"state":${state}${more}}`;

export async function importLines(
  lines: string[],
  options: Partial<ImportOptions> = {},
): Promise<Imported & { replay: Replay; bytes: Uint8Array }> {
  const importer = new DumpImporter({ fileName: "run.jsonl", ...options });
  lines.forEach((line, index) => importer.addLine(line, index + 1));
  const imported = importer.finish();
  const bytes = importer.takeOutput();
  return { ...imported, bytes, replay: await Replay.open(bytes) };
}
