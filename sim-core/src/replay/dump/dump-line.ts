// What one line of a dump says: `{ tick, state, input?, events? }`.
import { RetickError } from "../../errors.ts";
import { previewOf } from "../../state/describe.ts";
import { type Fields, kindOf } from "../../state/kinds.ts";
import { isTick } from "../format/header.ts";
import { MAX_MARKS_PER_CHUNK, MAX_TICK } from "../format/limits.ts";

const KEYS = ["tick", "state", "input", "events"];
/** The fields that may name an event, in the order in which they are tried. */
const TYPE_KEYS = ["type", "name", "kind", "label"];
const PREVIEW_LENGTH = 40;

export const LINE_FORM = 'Write one JSON object per line, such as {"tick":0,"state":{}}.';

export interface DumpLine {
  tick: number;
  state: unknown;
  input: unknown;
  events: { type: string; data: unknown }[];
  /** The keys of the line that a replay has no place for. */
  otherKeys: string[];
}

const refusal = (message: string): RetickError => new RetickError("bad-input", message);
const preview = (value: unknown): string => previewOf(value, PREVIEW_LENGTH);

/** An event becomes a type and its data, as `ctx.emit` takes them. */
function eventOf(event: unknown): DumpLine["events"][number] {
  if (typeof event === "string") return { type: event, data: undefined };
  if (kindOf(event) !== "object") return { type: "event", data: event };
  const fields = event as Fields;
  const typeKey = TYPE_KEYS.find((key) => typeof fields[key] === "string");
  const rest = Object.entries(fields).filter(([key]) => key !== typeKey);
  const [onlyKey, onlyValue] = rest.length === 1 ? rest[0] : [];
  // serde writes a variant of an enum as an object with one key.
  if (typeKey === undefined)
    return onlyKey === undefined ? { type: "event", data: event } : { type: onlyKey, data: onlyValue };
  const data = rest.length === 0 || onlyKey === "data" ? onlyValue : Object.fromEntries(rest);
  return { type: fields[typeKey] as string, data };
}

export function dumpLineOf(json: unknown): DumpLine {
  if (kindOf(json) !== "object")
    throw refusal(`it holds ${preview(json)}, which is not an object. ${LINE_FORM}`);
  const known = new Map<string, unknown>();
  const otherKeys: string[] = [];
  for (const [key, value] of Object.entries(json as Fields)) {
    // .NET writes the names of properties with a capital letter.
    const name = key.toLowerCase();
    if (known.has(name)) throw refusal(`it has the key "${name}" twice, in different upper and lower case.`);
    if (KEYS.includes(name)) known.set(name, value);
    else otherKeys.push(key);
  }
  for (const key of ["tick", "state"]) if (!known.has(key)) throw refusal(`it has no "${key}". ${LINE_FORM}`);
  const [tick, state, input, events] = KEYS.map((key) => known.get(key));
  if (!isTick(tick))
    throw refusal(
      `its tick is ${preview(tick)}. A tick is a whole number from 0 to ${MAX_TICK}${typeof tick === "string" ? ", with no quotes" : ""}.`,
    );
  if (!Array.isArray(events ?? []))
    throw refusal(`its "events" is ${preview(events)}, which is not an array.`);
  const list = (events ?? []) as unknown[];
  if (list.length > MAX_MARKS_PER_CHUNK)
    throw refusal(`it has more than ${MAX_MARKS_PER_CHUNK} events, which is the limit.`);
  return { tick: tick + 0, state, input, events: list.map(eventOf), otherKeys };
}
