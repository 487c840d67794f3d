// A JSON parser for dumps. `JSON.parse` rounds large integers, keeps only the last of two equal keys, and does not say
// whether a text is wrong or merely cut short. lossless-json refuses NaN, and builds each string a character at a
// time: it is slower on a list of units, and a long string takes many times its size in memory.
import { defineField } from "../../state/classes.ts";
import { MAX_OBJECTS } from "../../state/codec/format.ts";
import { previewOf } from "../../state/describe.ts";
import type { Fields } from "../../state/kinds.ts";

/** What walks a dump's values may recurse, also in the sandbox. */
export const MAX_DUMP_DEPTH = 500;
/** A little under what the codec stores. */
const MAX_INTEGER_DIGITS = 300_000;
/** Any integer of so many digits is exact as a double. */
const SAFE_DIGITS = 15;
/** So many significant digits tell any two doubles apart. */
const DOUBLE_DIGITS = 17;
const EXCERPT_LENGTH = 20;
const KEY_SLOTS = 1024;

// JSON has no words for the last rows, but they are what Python, .NET, Rust and C print, and a NaN is often the bug.
const WORDS = Object.entries({
  ...{ true: true, false: false, null: null },
  ...{ NaN, Infinity, "-Infinity": -Infinity, "-NaN": NaN },
  ...{ nan: NaN, inf: Infinity, "-inf": -Infinity, "-nan": NaN },
});
const NUMBER_TAIL = /(?:\.\d*)?(?:[eE][+-]?\d*)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const CUT_ESCAPE = /\\(?:u[\da-fA-F]{0,3})?$/y;
const INVISIBLE = /^[\p{Z}\p{C}]/u;

const [SPACE, TAB, QUOTE, BACKSLASH, COMMA, COLON, MINUS, ZERO, NINE] = Array.from(' \t"\\,:-09', codeOf);
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY, POINT, SMALL_E, LARGE_E] = Array.from(
  "{}[].eE",
  codeOf,
);

function codeOf(character: string): number {
  return character.charCodeAt(0);
}

export class JsonError extends Error {
  /** Counted from 1. */
  readonly column: number;
  /** The text is the beginning of a JSON value, and ends too soon. */
  readonly isCut: boolean;

  constructor(message: string, column: number, isCut: boolean) {
    super(message);
    this.column = column;
    this.isCut = isCut;
  }
}

/** The text may be sound JSON, but is too large. */
export class JsonLimitError extends JsonError {}

/** Parses one line at a time. An integer past 2^53 becomes a BigInt. */
export class ExactJsonParser {
  /** The first number of the last line that has more digits than a double holds, and is no integer. */
  roundedNumber: string | undefined;
  private text = "";
  private at = 0;
  private objectCount = 0;
  /** Recent keys by a hash of their text. Using one string again saves the engine from looking each key up. */
  private readonly keys = new Array<string>(KEY_SLOTS).fill("");

  parse(text: string): unknown {
    [this.text, this.at, this.objectCount, this.roundedNumber] = [text, 0, 0, undefined];
    const value = this.readValue(0);
    this.peek();
    if (this.at < text.length) throw this.unexpected("the end of the line");
    return value;
  }

  /** The next character that is no space. */
  private peek(): number {
    let code = this.text.charCodeAt(this.at);
    while (code === SPACE || code === TAB) code = this.text.charCodeAt(++this.at);
    return code;
  }

  private readValue(depth: number): unknown {
    const code = this.peek();
    if (code === MINUS || (code >= ZERO && code <= NINE)) return this.readNumber();
    if (code === QUOTE) return this.readString();
    if (code !== OPEN_OBJECT && code !== OPEN_ARRAY) return this.readWord();
    if (depth > MAX_DUMP_DEPTH) throw this.pastLimit(`a value is nested more than ${MAX_DUMP_DEPTH} deep`);
    if (++this.objectCount > MAX_OBJECTS)
      throw this.pastLimit(`the line has more than ${MAX_OBJECTS} objects and arrays`);
    this.at++;
    return code === OPEN_OBJECT ? this.readObject(depth + 1) : this.readArray(depth + 1);
  }

  private readObject(depth: number): Fields {
    const object: Fields = {};
    for (let isFirst = true; this.hasMore(CLOSE_OBJECT, isFirst); isFirst = false) {
      if (this.peek() !== QUOTE) throw this.unexpected("a key in double quotes");
      const start = this.at;
      const key = this.readKey();
      if (Object.hasOwn(object, key))
        throw this.fault(`an object has the key ${previewOf(key)} twice`, start);
      if (this.peek() !== COLON) throw this.unexpected("a colon");
      this.at++;
      const value = this.readValue(depth);
      if (key === "__proto__") defineField(object, key, value);
      else object[key] = value;
    }
    return object;
  }

  private readArray(depth: number): unknown[] {
    const array: unknown[] = [];
    while (this.hasMore(CLOSE_ARRAY, array.length === 0)) array.push(this.readValue(depth));
    return array;
  }

  /** Passes the comma before a member, or the bracket after the last. */
  private hasMore(closer: number, isFirst: boolean): boolean {
    const code = this.peek();
    if (code !== closer && isFirst) return true;
    if (code !== closer && code !== COMMA) throw this.unexpected(`a comma or ${String.fromCharCode(closer)}`);
    this.at++;
    return code === COMMA;
  }

  private readKey(): string {
    const { text } = this;
    const start = this.at + 1;
    let [end, slot] = [start, 0];
    for (let code = text.charCodeAt(end); code !== QUOTE; code = text.charCodeAt(++end)) {
      if (code === BACKSLASH || !(code >= SPACE)) return this.readString();
      slot = (slot * 31 + code) & (KEY_SLOTS - 1);
    }
    this.at = end + 1;
    const known = this.keys[slot];
    if (known.length === end - start && text.startsWith(known, start)) return known;
    // A slice would keep its whole line in memory.
    return (this.keys[slot] = JSON.parse(text.slice(start - 1, end + 1)) as string);
  }

  private readString(): string {
    const { text } = this;
    const start = this.at;
    let [at, hasEscapes] = [start + 1, false];
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(at)) {
      if (!(code >= SPACE))
        throw this.unexpected("the rest of a string, in which control characters are escaped", at);
      if (code === BACKSLASH) [at, hasEscapes] = [this.endOfEscape(at), true];
      else at++;
    }
    this.at = at + 1;
    return hasEscapes ? (JSON.parse(text.slice(start, at + 1)) as string) : text.slice(start + 1, at);
  }

  private endOfEscape(at: number): number {
    ESCAPE.lastIndex = CUT_ESCAPE.lastIndex = at;
    if (ESCAPE.test(this.text)) return ESCAPE.lastIndex;
    throw this.unexpected(
      "an escape such as \\\\ or \\u00e9",
      CUT_ESCAPE.test(this.text) ? this.text.length : at,
    );
  }

  private readNumber(): unknown {
    const { text } = this;
    const start = this.at;
    const firstDigit = text.charCodeAt(start) === MINUS ? start + 1 : start;
    let [at, whole] = [firstDigit, 0];
    let code = text.charCodeAt(at);
    for (; code >= ZERO && code <= NINE; code = text.charCodeAt(++at)) whole = whole * 10 + (code - ZERO);
    if (at === firstDigit) return this.readWord();
    if (at > firstDigit + 1 && text.charCodeAt(firstDigit) === ZERO)
      throw this.unexpected("a number without a leading zero");
    const hasTail = code === POINT || code === SMALL_E || code === LARGE_E;
    this.at = hasTail ? this.endOfNumber(at) : at;
    if (!hasTail && at - firstDigit <= SAFE_DIGITS) return firstDigit > start ? -whole : whole;

    const literal = text.slice(start, this.at);
    if (at - firstDigit > SAFE_DIGITS && /^(\.0+)?$/.test(text.slice(at, this.at))) {
      if (at - firstDigit > MAX_INTEGER_DIGITS)
        throw this.pastLimit(`an integer has more than ${MAX_INTEGER_DIGITS} digits`, start);
      const digits = text.slice(start, at);
      return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
    }
    const value = Number(literal);
    if (!Number.isFinite(value))
      throw this.fault(`${literal.slice(0, EXCERPT_LENGTH)} is too large for a double`, start);
    if (this.roundedNumber === undefined && isRounded(literal, value)) this.roundedNumber = literal;
    return value;
  }

  /** Passes a fraction and an exponent. */
  private endOfNumber(start: number): number {
    NUMBER_TAIL.lastIndex = start;
    NUMBER_TAIL.test(this.text);
    const end = NUMBER_TAIL.lastIndex;
    const isDigit = (at: number): boolean =>
      this.text.charCodeAt(at) >= ZERO && this.text.charCodeAt(at) <= NINE;
    if (this.text.charCodeAt(start) === POINT && !isDigit(start + 1))
      throw this.unexpected("a digit after the decimal point", start + 1);
    if (!isDigit(end - 1)) throw this.unexpected("the digits of an exponent", end);
    return end;
  }

  private readWord(): unknown {
    const { text, at } = this;
    for (const [word, value] of WORDS) {
      if (!text.startsWith(word, at)) continue;
      this.at += word.length;
      return value;
    }
    const isCut = WORDS.some(([word]) => word.startsWith(text.slice(at, at + word.length)));
    throw this.unexpected("a value", isCut ? text.length : at);
  }

  private unexpected(expected: string, at = this.at): JsonError {
    const rest = this.text.slice(at, at + EXCERPT_LENGTH);
    if (rest === "")
      return new JsonError(`expected ${expected}, but found the end of the line`, at + 1, true);
    const codePoint = rest.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
    const found = INVISIBLE.test(rest) ? `the invisible character U+${codePoint}` : `\`${rest}\``;
    return this.fault(`expected ${expected}, but found ${found}`, at);
  }

  private pastLimit(what: string, at = this.at): JsonError {
    return new JsonLimitError(`${what}, which is the limit`, at + 1, false);
  }

  private fault(message: string, at = this.at): JsonError {
    return new JsonError(message, at + 1, false);
  }
}

function isRounded(literal: string, value: number): boolean {
  if (literal.length <= DOUBLE_DIGITS && value !== 0) return false;
  // The match runs from the first digit that is not zero to the last.
  const [significant] = /[1-9](?:\d*[1-9])?/.exec(literal.split(/e/i, 1)[0].replace(".", "")) ?? [""];
  return significant.length > (value === 0 ? 0 : DOUBLE_DIGITS);
}
