import { messageOf } from "retick";
import type { Reply } from "./protocol.ts";

export type Guard<T> = (value: unknown) => value is T;

/** For each call: a check of each argument, and the code that answers it. */
export type CallTable<Calls> = {
  [Method in keyof Calls]: Calls[Method] extends (...args: infer Args) => infer Result
    ? {
        accepts: { [Position in keyof Args]: Guard<Args[Position]> };
        run: (...args: Args) => Result | Promise<Result>;
      }
    : never;
};

interface Call {
  accepts: Guard<unknown>[];
  run: (...args: unknown[]) => unknown;
}

export const isAnything = (_value: unknown): _value is unknown => true;
export const isText = (value: unknown): value is string => typeof value === "string";
export const isFlag = (value: unknown): value is boolean => typeof value === "boolean";
export const isBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array;
export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

export function isOptional<T>(guard: Guard<T>): Guard<T | undefined> {
  return (value): value is T | undefined => value === undefined || guard(value);
}

export function isListOf<T>(guard: Guard<T>): Guard<T[]> {
  return (value): value is T[] => Array.isArray(value) && Array.from(value).every(guard);
}

export function isShaped<T>(shape: { [Key in keyof Required<T>]: Guard<T[Key]> }): Guard<T> {
  const fields = Object.entries<Guard<unknown>>(shape);
  return (value): value is T =>
    typeof value === "object" &&
    value !== null &&
    fields.every(([key, guard]) => guard(Reflect.get(value, key)));
}

/** Answers one call from the page. Neither the method nor the arguments are trusted. */
export async function answer<Calls>(table: CallTable<Calls>, method: unknown, args: unknown): Promise<Reply> {
  if (!isText(method) || !Object.hasOwn(table, method)) return { error: "The host has no such call." };
  const { accepts, run } = Reflect.get(table, method) as unknown as Call;
  const fits =
    Array.isArray(args) && args.length === accepts.length && accepts.every((is, at) => is(args[at]));
  if (!fits) return { error: `The host refused the arguments of ${method}.` };
  try {
    return { value: await run(...args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
