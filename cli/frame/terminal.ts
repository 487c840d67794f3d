import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { errorCodeOf, withFile } from "../../toolchain/node/file-errors.ts";

const STDOUT = 1;
const STDERR = 2;
const FULL_PIPE_WAIT_MS = 2;
const CLEAR_LINE = "\r\x1b[K";
/** Controls other than tab and line ends, and the marks that reorder text. */
// eslint-disable-next-line no-control-regex
const CONTROLS = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

const escapeCharacter = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Makes text harmless to a terminal. The escapes are JSON's, so JSON keeps its meaning. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, escapeCharacter);
}

/** For text from a replay that goes inside a line of ours, where a line break could forge another. */
export function oneLine(text: string): string {
  return text.replace(/[\r\n\u2028\u2029]/g, escapeCharacter);
}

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
  writeAll(STDERR, CLEAR_LINE + escapeControls(oneLine(line)));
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
