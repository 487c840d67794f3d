import { escapeControlCharacters } from "../../state/text.ts";

const HTML_ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** For text and quoted attributes, in HTML and XML. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => HTML_ENTITIES[character]);
}

const FORMULA_START = /^[\s"]*[=+\-@＝＋－＠]/;
const PLAIN_NUMBER = /^[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/;

/**
 * One cell of RFC 4180, on one line. Text that a spreadsheet would run as a formula gets an apostrophe in front;
 * a negative number stays a number.
 */
export function csvCell(value: string | number | bigint): string {
  const text = escapeControlCharacters(String(value));
  const safe = FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
  return /[",;]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
