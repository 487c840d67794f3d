// Controls, line separators, the marks that reorder text, and halves of surrogate pairs.
const UNSAFE = /[\p{Cc}\p{Cs}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** Makes text safe for a terminal and keeps it on one line, by writing `\u001b` for each control character. */
export function escapeControlCharacters(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A JSON string that is safe for a terminal. */
export function quoteText(text: string): string {
  return escapeControlCharacters(JSON.stringify(text));
}

/** A primitive as JavaScript source. */
export function literalOf(value: unknown): string {
  if (typeof value === "string") return quoteText(value);
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}
