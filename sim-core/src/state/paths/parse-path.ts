import { RetickError } from "../../errors.ts";
import { quoteText } from "../text.ts";
import {
  IDENTIFIER,
  RANDOM_PATH,
  ROOT_PATH,
  segmentOfId,
  segmentOfKey,
  type PathSegment,
  type Primitive,
} from "./segments.ts";

/** A segment of a pattern: `*` is any one step, `**` any number of steps, and `debug*` a glob on a field's name. */
export type PatternSegment = PathSegment | { kind: "any" | "anyDepth" } | { kind: "glob"; parts: string[] };

const NAME = /#?[\p{ID_Continue}$*]+/uy;
const BARE_LITERAL = /[^\s"'()[\]=]+/y;
const NUMBER = /^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|Infinity)$|^NaN$/;
const KEYWORDS: Readonly<Record<string, Primitive>> = { true: true, false: false, null: null, undefined };
const MAX_QUOTED_LENGTH = 200;
/** No state has more objects, so a longer path could only run in circles. */
const MAX_REPEATED_STEPS = 4_000_000;
const WILDCARD = /* @__PURE__ */ Symbol("*");

/** Throws a RetickError with the code "bad-path". */
export function parsePath(path: string): PathSegment[] {
  return new PathParser(path, false).parse() as PathSegment[];
}

export function parsePathPattern(pattern: string): PatternSegment[] {
  return new PathParser(pattern, true).parse();
}

class PathParser {
  private readonly text: string;
  private readonly allowsWildcards: boolean;
  private offset = 0;

  constructor(text: string, allowsWildcards: boolean) {
    this.text = text.trim();
    this.allowsWildcards = allowsWildcards;
  }

  parse(): PatternSegment[] {
    const { text } = this;
    if (text === RANDOM_PATH) return [{ kind: "random" }];
    const segments: PatternSegment[] = [];
    const firstName = this.take(NAME);
    if (firstName === RANDOM_PATH) throw this.error("the end, because $random has no fields,");
    if (firstName !== undefined && firstName !== ROOT_PATH) segments.push(this.parseAfterName(firstName));
    while (this.offset < text.length) {
      if (this.skip("[")) segments.push(this.parseBrackets());
      else if (this.skip(".")) segments.push(this.parseAfterName(this.take(NAME)));
      else if (segments.length > 0 && this.skip("{")) this.repeatLast(segments);
      else throw this.error('"." or "["');
    }
    return segments;
  }

  private repeatLast(segments: PatternSegment[]): void {
    const count = Number(this.take(/\d+/y));
    if (!(count >= 1 && segments.length + count <= MAX_REPEATED_STEPS))
      throw this.error(`a count of 1 or more that keeps the path under ${MAX_REPEATED_STEPS} steps`);
    if (!this.skip("}")) throw this.error('"}"');
    const last = segments[segments.length - 1];
    for (let left = count - 1; left > 0; left--) segments.push(last);
  }

  private parseAfterName(name: string | undefined): PatternSegment {
    if (name === undefined) throw this.error("a field's name");
    if (name.includes("*")) return this.wildcard(name);
    if (name.startsWith("#") && IDENTIFIER.test(name.slice(1)))
      return { kind: "field", name, isPrivate: true };
    if (!this.skip("(")) {
      if (IDENTIFIER.test(name) || /^\d+$/.test(name)) return segmentOfKey(name);
      throw this.error(`["${name}"], as this name needs quotes,`);
    }
    if (name === "get" || name === "has") {
      const key = this.parseLiteralUpTo(")");
      return key === WILDCARD ? this.wildcard("*") : { kind: name, key };
    }
    if (name !== "keys" && name !== "values")
      throw this.error("get, has, keys or values before the parenthesis");
    if (!this.skip(")[")) throw this.error('")["');
    const index = this.parseLiteralUpTo("]");
    if (index === WILDCARD) return this.wildcard("*");
    if (!Number.isSafeInteger(index) || (index as number) < 0) throw this.error("a position of 0 or more");
    return { kind: name, index: (index as number) + 0 };
  }

  private parseBrackets(): PatternSegment {
    const key = this.take(/\s*[\p{ID_Start}$_][\p{ID_Continue}$]*\s*=/uy)
      ?.slice(0, -1)
      .trim();
    const literal = this.parseLiteralUpTo("]");
    if (literal === WILDCARD) return this.wildcard("*");
    if (!key) return segmentOfKey(String(literal));
    if (literal === null || literal === undefined || typeof literal === "boolean") {
      throw this.error("a number or a string as the id");
    }
    return segmentOfId(literal, key);
  }

  private parseLiteralUpTo(closer: string): Primitive | typeof WILDCARD {
    this.take(/\s*/y);
    const quote = this.text[this.offset];
    const literal = quote === '"' || quote === "'" ? this.parseString(quote) : this.parseBareLiteral();
    this.take(/\s*/y);
    if (!this.skip(closer)) throw this.error(`"${closer}"`);
    return literal;
  }

  /** A shell strips quotes, so any other word is a string. */
  private parseBareLiteral(): Primitive | typeof WILDCARD {
    const word = this.take(BARE_LITERAL);
    if (word === undefined) throw this.error("a number or a quoted string");
    if (word === "*") return WILDCARD;
    if (Object.hasOwn(KEYWORDS, word)) return KEYWORDS[word];
    if (/^-?\d+n$/.test(word)) return BigInt(word.slice(0, -1));
    return NUMBER.test(word) ? Number(word) : word;
  }

  private parseString(quote: string): string {
    const { text } = this;
    let json = "";
    for (this.offset++; !this.skip(quote); this.offset++) {
      if (this.offset >= text.length) throw this.error(`a closing ${quote}`);
      const character = text[this.offset];
      if (character !== "\\") json += JSON.stringify(character).slice(1, -1);
      else json += text[++this.offset] === "'" ? "'" : `\\${text[this.offset]}`;
    }
    try {
      return JSON.parse(`"${json}"`) as string;
    } catch {
      throw this.error("a string with JSON's escapes");
    }
  }

  private wildcard(name: string): PatternSegment {
    if (!this.allowsWildcards) throw this.error("one field; * works only in paths to ignore,");
    if (name === "*" || name === "**") return { kind: name === "*" ? "any" : "anyDepth" };
    return { kind: "glob", parts: name.split("*") };
  }

  private skip(expected: string): boolean {
    const isThere = this.text.startsWith(expected, this.offset);
    if (isThere) this.offset += expected.length;
    return isThere;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text)?.[0];
    this.offset += match?.length ?? 0;
    return match;
  }

  private error(expected: string): RetickError {
    const shown = quoteText(this.text.slice(0, MAX_QUOTED_LENGTH));
    return new RetickError(
      "bad-path",
      `${shown} is not a path: expected ${expected} at character ${Math.min(this.offset, this.text.length) + 1}. ` +
        `Examples: units[3].pos.x, units[id=42].hp, byName["a b"] or teams.get("red").score.`,
    );
  }
}
