import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { escapeControlCharacters } from "retick";
import { errorCodeOf, withFile } from "../../toolchain/node/file-errors.ts";

const STDOUT = 1;
const STDERR = 2;
const FULL_PIPE_WAIT_MS = 2;
const CLEAR_LINE = "\r\x1b[K";
/** Text between tabs and line ends. A carriage return alone would let a line hide the one under it. */
const LINE_PART = /[^\t\r\n]+|\r(?!\n)/g;
const BEYOND_PLAIN_ASCII = /[^\t\n -~]/;

/** Makes text of many lines harmless to a terminal. The escapes are JSON's, so JSON keeps its meaning. */
export function escapeControls(text: string): string {
  return BEYOND_PLAIN_ASCII.test(text) ? text.replace(LINE_PART, escapeControlCharacters) : text;
}

/** For text from a replay that goes inside a line of ours, where a line break could forge another. */
export const oneLine = escapeControlCharacters;

/** Taken before a simulation's output is diverted. On Windows only these show Unicode in a console. */
const consoleWriters = new Map(
  process.platform === "win32"
    ? [process.stdout, process.stderr]
        .filter(({ isTTY }) => isTTY)
        .map((tty) => [tty.fd as number, tty.write.bind(tty)])
    : [],
);

/** Returns only when all is written, however slow the reader. A reader that has gone is no error. */
function writeAll(descriptor: number, text: string): void {
  const consoleWriter = consoleWriters.get(descriptor);
  if (consoleWriter) return void consoleWriter(text);
  const bytes = Buffer.from(text);
  for (let offset = 0; offset < bytes.length;) {
    try {
      offset += writeSync(descriptor, bytes, offset);
    } catch (error) {
      if (errorCodeOf(error) === "EAGAIN")
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
      else if (errorCodeOf(error) === "EPIPE" || descriptor === STDERR) return;
      else throw error;
    }
  }
}

let hasStatusLine = false;

export const canShowStatus = (): boolean => isatty(STDERR) && process.env.TERM !== "dumb";

/** Shows a line that the next output replaces; an empty one only clears. */
export function showStatus(line: string): void {
  if (line === "" && !hasStatusLine) return;
  writeAll(STDERR, CLEAR_LINE + oneLine(line));
  hasStatusLine = line !== "";
}

export function writeOut(text: string): void {
  showStatus("");
  withFile("write", "to standard output", () => writeAll(STDOUT, escapeControls(text)));
}

export function writeError(text: string): void {
  showStatus("");
  writeAll(STDERR, escapeControls(text));
}

const shownNotices = new Set<string>();

/** Tells the user something on standard error, once. */
export function notice(text: string): void {
  if (shownNotices.has(text)) return;
  shownNotices.add(text);
  writeError(`Note: ${text}\n`);
}
