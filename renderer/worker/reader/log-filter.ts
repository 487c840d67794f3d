import { childCount, childrenOf, describeValue, type Child } from "retick";
import { labelOf, valueText, walk } from "../values.ts";

const MATCH_TEXT_LENGTH = 60;
const FIELDS_PER_BATCH = 1024;

/** A field as the tree shows it, but with a string uncut and unescaped. */
function searchedText({ segment, value }: Child): string {
  const label =
    segment.kind === "field" ? segment.name : segment.kind === "index" ? segment.index : labelOf(segment);
  if (typeof value === "string") return `${label}: "${value}"`;
  if (typeof value === "number") return `${label}: ${value}`;
  if (childCount(value) === 0) return `${label}: ${valueText(value).text}`;
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return `${label}: ${isPlain ? "" : describeValue(value, 0).type}`;
}

/** All of a value as text, in pieces. Unlike `walk`, it builds no paths, which would cost most of a search. */
function* textsOf(root: unknown): Generator<string> {
  if (typeof root === "string") yield root;
  const objects = new Set([root]);
  let lines: string[] = [];
  for (const object of objects) {
    for (let start = 0, count = childCount(object); start < count; start += FIELDS_PER_BATCH) {
      for (const child of childrenOf(object, start, FIELDS_PER_BATCH)) {
        lines.push(searchedText(child));
        if (typeof child.value === "object") objects.add(child.value);
      }
      if (lines.length < FIELDS_PER_BATCH) continue;
      yield lines.join("\n");
      lines = [];
    }
  }
  yield lines.join("\n");
}

/** Every word must be in an entry's text or in a key or a value at any depth; a word that starts with "-" must not. */
export class LogFilter {
  readonly #wanted: string[] = [];
  readonly #unwanted: string[] = [];

  constructor(text: string) {
    for (const word of text.toLowerCase().split(/\s+/)) {
      if (word.length > 1 && word.startsWith("-")) this.#unwanted.push(word.slice(1));
      else if (word !== "" && word !== "-") this.#wanted.push(word);
    }
  }

  get isEmpty(): boolean {
    return this.#wanted.length + this.#unwanted.length === 0;
  }

  passes(text: string, value: unknown): boolean {
    let missing = this.#wanted;
    const pieces = textsOf(value);
    for (let piece: string | undefined = text; piece !== undefined; piece = pieces.next().value) {
      const lower = piece.toLowerCase();
      if (this.#unwanted.some((word) => lower.includes(word))) return false;
      missing = missing.filter((word) => !lower.includes(word));
      if (missing.length + this.#unwanted.length === 0) return true;
    }
    return missing.length === 0;
  }

  /** The first field that has a wanted word which `text` lacks. */
  findField(text: string, value: unknown): string | undefined {
    const missing = this.#wanted.filter((word) => !text.toLowerCase().includes(word));
    for (const node of missing.length > 0 ? walk(value) : []) {
      const lower = searchedText(node).toLowerCase();
      if (!missing.some((word) => lower.includes(word))) continue;
      return `${node.path}: ${valueText(node.value, MATCH_TEXT_LENGTH).text}`;
    }
    return undefined;
  }
}
