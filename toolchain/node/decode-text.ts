import { RetickError } from "retick";

export const LINE_BREAK = /\r\n?|\n/;

/** JSON starts with an ASCII character, so a zero beside it gives away UTF-16 with no byte-order mark. */
export function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return second === 0 ? "utf-16le" : "utf-8";
}

/** A file's text without its byte-order mark. A legacy code page is refused: no guess at one is safe. */
export function decodeText(bytes: Uint8Array, fileName: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split(LINE_BREAK);
    const line = lines.findIndex((text) => text.includes("\uFFFD")) + 1;
    throw new RetickError(
      "bad-input",
      `${fileName}, line ${line}: this is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`,
    );
  }
}
