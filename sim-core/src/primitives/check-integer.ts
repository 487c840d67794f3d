import { RetickError } from "../errors.ts";

/** Throws unless the value is a whole number from `lowest` to `highest`. `what` starts the sentence. */
export function checkInteger(what: string, value: number, lowest: number, highest: number): void {
  if (Number.isInteger(value) && value >= lowest && value <= highest) return;
  const found = typeof value === "number" ? value : `a value of type ${typeof value}`;
  throw new RetickError(
    "misuse",
    `${what} must be a whole number from ${lowest} to ${highest}, but is ${found}.`,
  );
}
