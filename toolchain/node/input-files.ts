import { readFileSync } from "node:fs";
import { printParseErrorCode, visit } from "jsonc-parser";
import { RetickError } from "retick";
import { startsAsReplay } from "../bundle/is-replay.ts";
import { decodeText, LINE_BREAK } from "./decode-text.ts";
import { withFile } from "./file-errors.ts";

const EXCERPT_LENGTH = 24;
const INPUTS_REMEDY = "Write one JSON value per line, or one JSON array.";
/** Pasted text brings spaces and marks that look like nothing. */
const INVISIBLE = /^[\p{Z}\p{C}]/u;

const EXPECTED: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: "a name in double quotes",
  ColonExpected: "a colon",
  InvalidNumberFormat: "a number",
  UnexpectedEndOfNumber: "digits after the point or the exponent",
  UnexpectedEndOfString: "a string that closes on its line",
  InvalidUnicode: "a string with four hex digits after each \\u",
  InvalidEscapeCharacter: "a string in which a backslash is written \\\\",
  InvalidCharacter: "a string in which a tab or a control character is escaped",
};

interface JsonError {
  offset: number;
  expected: string;
}

/** `JSON.parse` does not say on every engine where it stopped, so jsonc-parser reads the text again. */
function findFirstError(text: string): JsonError | undefined {
  const closers: string[] = [];
  let found: JsonError | undefined;
  // What may come next, for the errors whose code does not say it, such as an unknown word.
  let next = "a value";
  const afterValue = (): void => {
    next = closers.length > 0 ? `a comma or ${closers.at(-1)}` : "nothing more";
  };
  const afterSeparator = (separator: string): void => {
    next = separator !== ":" && closers.at(-1) === "}" ? EXPECTED.PropertyNameExpected! : "a value";
  };
  const open = (closer: string): void => {
    closers.push(closer);
    afterSeparator(",");
  };
  const close = (offset: number): void => {
    // The parser also reports an end where the text runs out.
    if (offset === text.length) return;
    closers.pop();
    afterValue();
  };
  try {
    visit(
      text,
      {
        onObjectBegin: () => open("}"),
        onArrayBegin: () => open("]"),
        onObjectEnd: close,
        onArrayEnd: close,
        onObjectProperty: () => void (next = EXPECTED.ColonExpected!),
        onLiteralValue: afterValue,
        onSeparator: afterSeparator,
        onError: (code, offset) =>
          (found ??= { offset, expected: EXPECTED[printParseErrorCode(code)] ?? next }),
      },
      { disallowComments: true },
    );
  } catch {
    // The parser recurses, and thousands of open brackets overflow its stack.
  }
  return found;
}

function describeFault(text: string): { offset: number; fault: string } {
  const error = findFirstError(text);
  if (!error) return { offset: 0, fault: "this is not JSON, and is nested too deeply to say where" };
  // An error at the end belongs to the last line that has text.
  const offset = Math.min(error.offset, text.trimEnd().length);
  const before = text.slice(0, offset).trimEnd();
  const [rest] = text.slice(offset, offset + EXCERPT_LENGTH).split(LINE_BREAK);
  if (before.endsWith(",") && /^[\]}]/.test(rest))
    return { offset: before.length, fault: `JSON allows no comma before ${rest[0]}` };
  const codePoint = rest.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const shown = INVISIBLE.test(rest) ? `the invisible character U+${codePoint}` : `\`${rest.trim()}\``;
  return { offset, fault: `expected ${error.expected}, but found ${rest ? shown : "the end of the line"}` };
}

function parseJson(text: string, fileName: string, firstLine: number, remedy: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const { offset, fault } = describeFault(text);
    const line = firstLine + text.slice(0, offset).split(LINE_BREAK).length - 1;
    throw new RetickError("bad-input", `${fileName}, line ${line}: ${fault}. ${remedy}`);
  }
}

/** Several lines of which the first is a whole array are JSON Lines whose inputs are arrays. */
function isOneArray(filledLines: string[]): boolean {
  const [first] = filledLines;
  return first.startsWith("[") && (filledLines.length === 1 || findFirstError(first) !== undefined);
}

function inputsOf(text: string, fileName: string): unknown[] {
  // Trimming also drops the byte-order marks that joining files leaves at the start of lines.
  const lines = text.split(LINE_BREAK).map((line) => line.trim());
  const filledLines = lines.filter((line) => line !== "");
  if (filledLines.length === 0) return [];
  if (isOneArray(filledLines)) return parseJson(lines.join("\n"), fileName, 1, INPUTS_REMEDY) as unknown[];
  return lines.flatMap((line, index) => (line ? [parseJson(line, fileName, index + 1, INPUTS_REMEDY)] : []));
}

function jsonTextOf(bytes: Uint8Array, fileName: string): string {
  if (startsAsReplay(bytes))
    throw new RetickError("bad-input", `${fileName} is a replay, but JSON was expected.`);
  return decodeText(bytes, fileName);
}

export function parseInputs(bytes: Uint8Array, fileName: string): unknown[] {
  const inputs = inputsOf(jsonTextOf(bytes, fileName), fileName);
  if (inputs.length === 0)
    throw new RetickError("bad-input", `${fileName} holds no inputs. ${INPUTS_REMEDY}`);
  return inputs;
}

const readBytes = (path: string): Uint8Array => withFile("read", path, () => readFileSync(path));

/** Reads JSON Lines or a JSON array, in UTF-8 or UTF-16: one input a tick. */
export function readInputsFile(path: string): unknown[] {
  return parseInputs(readBytes(path), path);
}

export function readConfigFile(path: string): unknown {
  const remedy = "A config is one JSON value, with no comments or trailing commas.";
  const text = jsonTextOf(readBytes(path), path);
  if (text.trim() === "") throw new RetickError("bad-input", `${path} is empty. ${remedy}`);
  return parseJson(text, path, 1, remedy);
}
