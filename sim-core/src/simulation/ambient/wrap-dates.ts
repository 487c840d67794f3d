import type { AmbientHandler, PortableWorld } from "./handler.ts";
import { parseDate } from "./parse-date.ts";
import { realm } from "./realm.ts";
import { isSimulationCalling } from "./span.ts";
import {
  type InterceptedCall,
  keyOfArguments,
  type Native,
  reading,
  replaceProperty,
  wrapMethod,
} from "./wrap.ts";

/** The forms with a zone that are no ambient read. Replays hold the values of all others, so the list is fixed. */
const ZONED_DATE = /^(\d{4}(-\d\d){0,2}|.*\d:\d\d.*(Z|[+-]\d\d:?\d\d|GMT|UTC))$/;
const ISO_DATE = /^\d{4}-\d\d-\d\dT/;
const LOCAL_FIELDS = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes"];
const LOCAL_TEXTS = ["", "Date", "Time", "Locale", "LocaleDate", "LocaleTime"];

const wholeMs = (world: PortableWorld): number => Math.floor(world.timeMs);
const keyOfDateCall = ({ self, args }: InterceptedCall): string =>
  keyOfArguments([(self as Date).getTime(), ...args]);

function wrapLocalMethods(): void {
  const methods = Date.prototype as unknown as Record<string, Native>;
  const wrapAs = (key: string, portable: (call: InterceptedCall) => unknown): void =>
    wrapMethod(
      methods,
      key,
      reading(`Date#${key}`, (_, call) => portable(call) as number, keyOfDateCall),
    );

  wrapAs("getTimezoneOffset", () => 0);
  for (const text of LOCAL_TEXTS) wrapAs(`to${text}String`, ({ self }) => (self as Date).toUTCString());
  for (const field of LOCAL_FIELDS) {
    wrapAs(`get${field}`, ({ self }) => methods[`getUTC${field}`].call(self));
    const readTime = reading(
      `Date#set${field}`,
      (_, { self, args }) => methods[`setUTC${field}`].apply(self, args) as number,
      keyOfDateCall,
    );
    wrapMethod(methods, `set${field}`, (handler, call) =>
      (call.self as Date).setTime(readTime(handler, call) as number),
    );
  }
}

function parseText(handler: AmbientHandler, { args, live }: InterceptedCall): unknown {
  if (typeof args[0] === "symbol") return live();
  const text = String(args[0]);
  const { timeMs, isLocal } = parseDate(text);
  if (ZONED_DATE.test(text) && !isLocal) return isSimulationCalling(handler) ? timeMs : live();
  return handler.read({
    name: "Date.parse",
    key: text,
    deliberate: false,
    live: live as () => number,
    portable: () => timeMs,
    // The suffix overrode a zone such as "PST".
    formerPortable: () => parseDate(`${text}${ISO_DATE.test(text) ? "Z" : " UTC"}`).timeMs,
  });
}

/** Wraps the clock, and what depends on the time zone. The portable zone is UTC. */
export function wrapDates(): void {
  const shared = realm();
  const NativeDate = Date;
  const { now } = NativeDate;
  const readNow = reading("new Date", wholeMs);
  const readFields = reading(
    "new Date(year, month)",
    (_, { args }) => NativeDate.UTC(...(args as [number, number])),
    ({ args }) => keyOfArguments(args),
  );

  function timeOf(handler: AmbientHandler, args: unknown[]): unknown {
    const live = (): number =>
      args.length ? (Reflect.construct(NativeDate, args) as Date).getTime() : now();
    const call = { self: undefined, args, live };
    if (args.length === 0) return readNow(handler, call);
    if (args.length > 1) return readFields(handler, call);
    const [value] = args;
    // An array, such as the result of `match`, is parsed as its text.
    const isText = typeof value === "string" || value instanceof String || Array.isArray(value);
    return isText ? parseText(handler, call) : value;
  }

  function construct(target: DateConstructor, args: unknown[], newTarget: object): Date {
    const { handler } = shared;
    if (handler) shared.caller = construct;
    return Reflect.construct(target, handler ? [timeOf(handler, args)] : args, newTarget as DateConstructor);
  }

  function apply(): string {
    const { handler } = shared;
    if (!handler) return NativeDate();
    shared.caller = apply;
    return new NativeDate(timeOf(handler, []) as number).toString();
  }

  wrapMethod(NativeDate, "now", reading("Date.now", wholeMs));
  wrapMethod(NativeDate, "parse", parseText);
  wrapLocalMethods();
  const value = new Proxy(NativeDate, { construct, apply });
  replaceProperty(globalThis, "Date", { value });
  replaceProperty(NativeDate.prototype, "constructor", { value });
}
