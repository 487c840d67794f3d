import { WideFixed } from "../math/wide-fixed.ts";
import { cellsOf, type Binary } from "./binary.ts";
import { elementsOf, sizeOf } from "./collections.ts";
import { isObject, isOpaqueMark, kindOf, typeNameOf, type Fields, type ValueKind } from "./kinds.ts";
import { idOf } from "./ids.ts";
import { childrenOf, type Child } from "./paths/children.ts";
import { formatSegment, type PathSegment } from "./paths/segments.ts";
import { escapeControlCharacters, literalOf } from "./text.ts";

export interface ValueDescription {
  kind: ValueKind;
  /** "number", "Array", "Float32Array", or the name of a class. */
  type: string;
  /** One line without control characters. Numbers are exact; strings and containers are cut with "…". */
  preview: string;
}

const PREVIEW_LENGTH = 80;
const PREVIEW_DEPTH = 2;
/** No child takes fewer characters than this, with its separator. */
const SHORTEST_CHILD = 3;
const MAX_RANKED_FIELDS = 64;
/** An object of so few numbers, such as a position, counts as one value. */
const VECTOR_LENGTH = 4;
const NAME_FIELD = /^(?:m?_+)?(?:u?id|name|label|type|kind)$/i;
const Rank = { name: 0, value: 1, flag: 2, collection: 3, reference: 4, code: 5 } as const;

/** For data that no longer changes. */
export function describeValue(value: unknown, maxLength = PREVIEW_LENGTH): ValueDescription {
  const type = escapeControlCharacters(typeNameOf(value));
  return { kind: kindOf(value), type, preview: previewOf(value, maxLength) };
}

export function previewOf(value: unknown, room = PREVIEW_LENGTH, depth = 0): string {
  if (typeof value === "string" && value.length > room)
    return `${literalOf(value.slice(0, Math.max(room, 8)))}…`;
  if (!isObject(value)) return typeof value === "function" ? "a function" : literalOf(value);
  const kind = kindOf(value);
  if (kind === "fixed") return wideFixedText(value);
  if (kind === "date") return (value as Date).toJSON() ?? "Invalid Date";
  if (isOpaqueMark(value)) return `${labelOf(value, kind)}(not hashed)`;

  const isList = kind === "array" || kind === "binary";
  const preview = kind === "object" ? previewFields : previewContents;
  const contents = depth < PREVIEW_DEPTH ? preview(value, room, depth) : "…";
  return labelOf(value, kind) + (isList ? `[${contents}]` : `{${contents}}`);
}

export function wideFixedText(value: object): string {
  return WideFixed.prototype.toString.call(value);
}

function labelOf(value: object, kind: ValueKind): string {
  const type = escapeControlCharacters(typeNameOf(value).slice(0, PREVIEW_LENGTH));
  if (kind === "object") return type === "Object" ? "" : `${type} `;
  const size = kind === "binary" ? cellsOf(value as Binary).length : sizeOf(value);
  if (type === "Array") return size > 4 ? `(${size}) ` : "";
  return `${type}(${size}) `;
}

/** The lower, the more a field says about its object. */
function rankOf(holder: object, { segment, value }: Child): number {
  const kind = kindOf(value);
  if (kind === "null" || kind === "undefined" || kind === "boolean") return Rank.flag;
  if (kind === "function" || (isObject(value) && isOpaqueMark(value))) return Rank.code;
  if (!isObject(value) || kind === "fixed" || kind === "date") {
    const isName = segment.kind === "field" && (NAME_FIELD.test(segment.name) || idOf(holder) === value);
    return isName ? Rank.name : Rank.value;
  }
  const children =
    kind === "array"
      ? elementsOf(value).slice(0, VECTOR_LENGTH + 1)
      : childrenOf(value, 0, VECTOR_LENGTH + 1).map((child) => child.value);
  if (children.some((child) => isObject(child) && kindOf(child) !== "fixed"))
    return kind === "object" ? Rank.reference : Rank.collection;
  return children.length > 0 && children.length <= VECTOR_LENGTH ? Rank.value : Rank.collection;
}

/** Where not all fields fit, names and numbers come first, and last the objects, which often point back at the world. */
function previewFields(value: object, room: number, depth: number): string {
  const children = childrenOf(value, 0, MAX_RANKED_FIELDS + 1);
  const ranked = children
    .map((child, position) => ({ ...child, position, rank: rankOf(value, child) }))
    .sort((left, right) => left.rank - right.rank);
  const parts: string[] = [];
  const inOwnOrder: string[] = [];
  let length = 0;
  for (const { segment, value: child, position, rank } of ranked) {
    const isBrief = rank === Rank.reference && ranked[0].rank <= Rank.value;
    const part =
      keyLabelOf(segment, "object") + previewOf(child, room - length, isBrief ? PREVIEW_DEPTH : depth + 1);
    if (parts.length > 0 && (length + part.length > room || parts.length === MAX_RANKED_FIELDS))
      return `${parts.join(", ")}, …`;
    length += part.length + (parts.length > 0 ? ", ".length : 0);
    parts.push((inOwnOrder[position] = part));
  }
  return (ranked.some(({ rank }) => rank === Rank.reference) ? parts : inOwnOrder).join(", ");
}

function previewContents(value: object, room: number, depth: number): string {
  const kind = kindOf(value);
  const count = Math.ceil(Math.max(room, 0) / SHORTEST_CHILD) + 2;
  // A preview has no use for ids, and finding them would read the whole array.
  const children =
    kind === "array"
      ? Array.from(elementsOf(value).slice(0, count), (element, index) => ({
          segment: undefined,
          value: element,
          isHole: Array.isArray(value) && !(index in (value as unknown as Fields)),
        }))
      : childrenOf(value, 0, count);
  let text = "";
  for (const { segment, value: child, isHole } of children) {
    const part =
      keyLabelOf(segment, kind) + (isHole ? "empty" : previewOf(child, room - text.length, depth + 1));
    if (text === "") text = part;
    else if (text.length + part.length > room) return `${text}, …`;
    else text += segment?.kind === "values" ? ` => ${part}` : `, ${part}`;
  }
  return text;
}

function keyLabelOf(segment: PathSegment | undefined, kind: ValueKind): string {
  if (segment?.kind === "get") return `${previewOf(segment.key)} => `;
  if (segment === undefined || kind !== "object") return "";
  const key = formatSegment(segment).replace(/^\.|^\[|\]$/g, "");
  return `${key.length > PREVIEW_LENGTH ? `${key.slice(0, PREVIEW_LENGTH)}…` : key}: `;
}
