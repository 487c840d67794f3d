// A console message's text, by the Console standard's format specifiers.

import { escapeControlCharacters, numericValueOf } from "retick";
import type { TextSpan, TextStyle } from "../../protocol/logs.ts";
import { valueText } from "../values.ts";

const PREVIEW_LENGTH = 400;
const MAX_SPANS = 100;
const SPECIFIER = /(%[sdifoOjc%])/;
/** No quote and no nested bracket fits, so a colour can hold no URL and no variable. */
const COLOR = /^(#[\da-f]{3,8}|[a-z]{3,20}|(rgb|hsl)a?\([\d\s.,%/-]{1,60}\))$/;

/** Only these few properties are taken, so a style can neither load anything nor reach outside its text. */
function styleOf(css: unknown): TextStyle {
  const style: TextStyle = {};
  for (const declaration of typeof css === "string" ? css.toLowerCase().split(";") : []) {
    const [property, value = ""] = declaration.split(":").map((part) => part.trim());
    if (property === "color" && COLOR.test(value)) style.color = value;
    if (["background", "background-color"].includes(property) && COLOR.test(value)) style.background = value;
    if (property === "font-weight") style.bold = value.startsWith("bold") || Number(value) >= 600;
    if (property === "font-style") style.italic = value === "italic";
    if (property === "text-decoration") style.underline = value.includes("underline");
  }
  return style;
}

const textOf = (value: unknown): string =>
  typeof value === "string" ? value : valueText(value, PREVIEW_LENGTH).text;

function substitute(specifier: string, value: unknown): string {
  if (specifier === "%s") return textOf(value);
  if (!["%d", "%i", "%f"].includes(specifier) || typeof value === "bigint") {
    return valueText(value, PREVIEW_LENGTH).text;
  }
  const number = typeof value === "string" ? parseFloat(value) : (numericValueOf(value) ?? NaN);
  return String(specifier === "%f" ? number : Math.trunc(number));
}

/** The whole text of a message. Objects in it are previews. */
export function formatMessage(values: unknown[]): TextSpan[] {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return [{ text: values.map(textOf).join(" ") }];
  const spans: TextSpan[] = [{ text: "" }];
  for (const [index, part] of first.split(SPECIFIER).entries()) {
    const span = spans.at(-1)!;
    const isSpecifier = index % 2 === 1;
    if (isSpecifier && part === "%%") span.text += "%";
    else if (!isSpecifier || rest.length === 0) span.text += part;
    else if (part === "%c") spans.push({ text: "", style: styleOf(rest.shift()) });
    else span.text += substitute(part, rest.shift());
  }
  spans.push({ text: rest.map((value) => ` ${textOf(value)}`).join("") });
  return spans.filter(({ text }) => text !== "");
}

/** The start of a text, on one line and without control characters. */
export function firstLineOf(spans: TextSpan[]): TextSpan[] {
  let room = PREVIEW_LENGTH;
  return spans.slice(0, MAX_SPANS).flatMap((span) => {
    if (room < 0) return [];
    const kept = span.text.length > room ? `${span.text.slice(0, room)}…` : span.text;
    room -= span.text.length;
    return { ...span, text: escapeControlCharacters(kept.replace(/\r?\n/g, " ⏎ ").replaceAll("\t", " ")) };
  });
}
