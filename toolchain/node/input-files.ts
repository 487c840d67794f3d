import { readFileSync } from "node:fs";
import { RetickError } from "retick";
import { decodeText, LINE_BREAK } from "./decode-text.ts";
import { withFile } from "./file-errors.ts";
import { findJsonFault } from "./json-fault.ts";

const EXCERPT_LENGTH = 24;
const INPUTS_REMEDY = "Write one JSON value a line, or one JSON array.";
/** Pasted text brings spaces and marks that look like nothing. */
const INVISIBLE = /^[\p{Z}\p{C}]/u;

function describeFault(text: string): { offset: number; fault: string } {
  const { offset, expected } = findJsonFault(text) ?? { offset: 0, expected: "JSON" };
  const before = text.slice(0, offset).trimEnd();
  const [rest] = text.slice(offset, offset + EXCERPT_LENGTH).split(LINE_BREAK);
  if (before.endsWith(",") && /^[\]}]/.test(rest))
    return { offset: before.length, fault: `JSON allows no comma before ${rest[0]}` };
  const codePoint = rest.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const shown = INVISIBLE.test(rest) ? `the invisible character U+${codePoint}` : `\`${rest.trim()}\``;
  return { offset, fault: `expected ${expected}, but found ${rest ? shown : "the end of the line"}` };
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
  return first.startsWith("[") && (filledLines.length === 1 || findJsonFault(first) !== undefined);
}

function inputsOf(text: string, fileName: string): unknown[] {
  // Trimming also drops the byte-order marks that joining files leaves at the start of lines.
  const lines = text.split(LINE_BREAK).map((line) => line.trim());
  const filledLines = lines.filter((line) => line !== "");
  if (filledLines.length === 0) return [];
  if (isOneArray(filledLines)) return parseJson(lines.join("\n"), fileName, 1, INPUTS_REMEDY) as unknown[];
  return lines.flatMap((line, index) => (line ? [parseJson(line, fileName, index + 1, INPUTS_REMEDY)] : []));
}

export function parseInputs(bytes: Uint8Array, fileName: string): unknown[] {
  const inputs = inputsOf(decodeText(bytes, fileName), fileName);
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
  const text = decodeText(readBytes(path), path);
  if (text.trim() === "") throw new RetickError("bad-input", `${path} is empty. ${remedy}`);
  return parseJson(text, path, 1, remedy);
}
