import { isRetickError, messageOf } from "retick";
import * as v from "valibot";
import type { HostError, Reply } from "./protocol.ts";

/** For each method that a page may ask for: the schema of each argument, and the code that answers. */
export type MethodTable<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? {
        accepts: { [Position in keyof Args]: v.GenericSchema<unknown, Args[Position]> };
        run: (...args: Args) => Result | Promise<Result>;
      }
    : never;
};

interface Method {
  accepts: v.GenericSchema[];
  run: (...args: unknown[]) => unknown;
}

export function hostErrorOf(thrown: unknown): HostError {
  const remedyCode = isRetickError(thrown) ? thrown.remedyCode : undefined;
  return { error: messageOf(thrown), ...(remedyCode && { remedyCode }) };
}

/** Answers one request from the page. Neither the method's name nor its arguments are trusted. */
export async function dispatch<Methods>(
  table: MethodTable<Methods>,
  name: unknown,
  args: unknown,
): Promise<Reply> {
  if (!v.is(v.picklist(Object.keys(table)), name)) return { error: "The host has no such method." };
  const { accepts, run } = Reflect.get(table, name) as unknown as Method;
  const checked = v.safeParse(v.strictTuple(accepts), args, { abortEarly: true });
  if (!checked.success) {
    return { error: `The host refused the arguments of ${name}. ${checked.issues[0].message}.` };
  }
  try {
    return { value: await run(...checked.output) };
  } catch (error) {
    return hostErrorOf(error);
  }
}
