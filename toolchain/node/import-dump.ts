import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { DumpImporter, type Imported, type ImportOptions } from "#internal";
import { RetickError } from "retick";
import { encodingOf, LINE_BREAK } from "./decode-text.ts";
import { withFile } from "./file-errors.ts";

const BLOCK_BYTES = 256 * 1024;
/** The codec stores a state of up to 64 MiB, and a line must be held whole to be parsed. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

type OnLine = (line: string, lineNumber: number, fault: string | undefined) => void;

/** Decodes a file's blocks into lines, and holds only the unfinished one. */
export class LineSplitter {
  readonly #fileName: string;
  readonly #onLine: OnLine;
  /** The first gives the text, and the second only finds out whether the bytes are valid. */
  #decoders: [lenient: TextDecoder, strict: TextDecoder] | undefined;
  #line = "";
  #lineNumber = 1;
  #fault: string | undefined;
  #endedWithReturn = false;

  constructor(fileName: string, onLine: OnLine) {
    this.#fileName = fileName;
    this.#onLine = onLine;
  }

  /** The first block must have two bytes, which tell the encoding. */
  add(block: Uint8Array): void {
    const encoding = this.#decoders?.[0].encoding ?? encodingOf(block);
    const [lenient, strict] = (this.#decoders ??= [
      new TextDecoder(encoding),
      new TextDecoder(encoding, { fatal: true }),
    ]);
    let text = lenient.decode(block, { stream: true });
    let fault: string | undefined;
    try {
      strict.decode(block, { stream: true });
    } catch {
      fault = `this is not ${encoding.toUpperCase()} text. Save the file as UTF-8, or unpack it if it is compressed.`;
    }
    if (text === "") return;
    // The two halves of a CRLF may lie in two blocks.
    if (this.#endedWithReturn && text.startsWith("\n")) text = text.slice(1);
    this.#endedWithReturn = text.endsWith("\r");
    for (const [index, part] of text.split(text.includes("\r") ? LINE_BREAK : "\n").entries()) {
      if (index > 0) this.endLine();
      if (fault && part.includes("\uFFFD")) this.#fault = fault;
      this.#line += part;
      if (this.#line.length <= MAX_LINE_LENGTH) continue;
      throw new RetickError(
        "limit",
        `${this.#fileName}, line ${this.#lineNumber}: it is longer than ${MAX_LINE_LENGTH} characters, which is the limit. Write one tick per line.`,
      );
    }
  }

  endLine(): void {
    const [line, fault] = [this.#line, this.#fault];
    [this.#line, this.#fault] = ["", undefined];
    this.#onLine(line, this.#lineNumber++, fault);
  }
}

export interface DumpFileOptions extends Omit<ImportOptions, "fileName"> {
  write(bytes: Uint8Array): void;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Streams a dump in UTF-8 or UTF-16 into a replay. After an error, what was written is to be discarded. */
export async function importDumpFile(path: string, options: DumpFileOptions): Promise<Imported> {
  const importer = new DumpImporter({ ...options, fileName: path });
  const lines = new LineSplitter(path, (line, lineNumber, fault) =>
    importer.addLine(line, lineNumber, fault),
  );
  const writeOutput = (): void => {
    const bytes = importer.takeOutput();
    if (bytes.length > 0) options.write(bytes);
  };
  const descriptor = withFile("read", path, () => openSync(path, "r"));
  try {
    const { size } = fstatSync(descriptor);
    const block = new Uint8Array(BLOCK_BYTES);
    const read = (): number => withFile("read", path, () => readSync(descriptor, block));
    for (let doneBytes = 0, length = read(); length > 0; length = read()) {
      lines.add(block.subarray(0, length));
      writeOutput();
      options.onProgress?.((doneBytes += length), size);
      // A signal's handler gets its turn.
      await setImmediate();
    }
  } finally {
    closeSync(descriptor);
  }
  lines.endLine();
  const imported = importer.finish();
  writeOutput();
  return imported;
}
