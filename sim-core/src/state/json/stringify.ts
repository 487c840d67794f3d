import { previewOf } from "../describe.ts";
import { isObject, kindOf } from "../kinds.ts";
import { quoteText } from "../text.ts";
import type { JsonObject } from "./json.ts";
import { toJson } from "./to-json.ts";

interface OpenContainer {
  values: unknown[];
  /** Undefined for an array. */
  keys: string[] | undefined;
  cursor: number;
}

/** Deeper levels stay on one line, or indenting a long chain would take space by the square of its length. */
const MAX_INDENTED_DEPTH = 32;
const PARTS_PER_CHUNK = 4096;

/**
 * `JSON.stringify` for plain JSON data, with two differences: it takes any depth, and it escapes every character
 * that a terminal would act on.
 */
export function stringifyJson(json: unknown, indent = 0): string {
  const chunks: string[] = [];
  let parts: string[] = [];
  const open: OpenContainer[] = [];
  const lineBreak = (depth: number): string =>
    indent > 0 && open.length <= MAX_INDENTED_DEPTH ? `\n${" ".repeat(depth * indent)}` : "";
  const write = (value: unknown): void => {
    if (typeof value === "string") parts.push(quoteText(value));
    else if (!isObject(value)) parts.push(JSON.stringify(value) ?? "null");
    else {
      const keys = Array.isArray(value) ? undefined : definedKeysOf(value as JsonObject);
      parts.push(keys ? "{" : "[");
      open.push({
        values: keys?.map((key) => (value as JsonObject)[key]) ?? (value as unknown[]),
        keys,
        cursor: 0,
      });
    }
  };

  write(json);
  for (let container = open.at(-1); container; container = open.at(-1)) {
    const { values, keys, cursor } = container;
    if (cursor === values.length) {
      parts.push(cursor > 0 ? lineBreak(open.length - 1) : "", keys ? "}" : "]");
      open.pop();
      continue;
    }
    parts.push(cursor > 0 ? "," : "", lineBreak(open.length));
    if (keys) parts.push(quoteText(keys[cursor]), indent > 0 ? ": " : ":");
    write(values[container.cursor++]);
    if (parts.length > PARTS_PER_CHUNK) {
      chunks.push(parts.join(""));
      parts = [];
    }
  }
  return chunks.join("") + parts.join("");
}

function definedKeysOf(object: JsonObject): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}

/** The whole of a value as text, to print or to copy: a literal for a single value, else tagged JSON. */
export function formatValue(value: unknown): string {
  const isSingle = !isObject(value) || kindOf(value) === "fixed";
  return isSingle ? previewOf(value, Infinity) : stringifyJson(toJson(value), 2);
}
