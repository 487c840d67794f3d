import { RetickError } from "../../errors.ts";
import type { Refusal } from "./refusal.ts";
import type { OpenSave } from "./walker.ts";

export function explainRefusal(
  refusal: Refusal,
  _root: unknown,
  rootName: string,
  _saves: OpenSave[],
): RetickError {
  return new RetickError(
    "unsupported-state",
    `A part of the ${rootName} is ${refusal.what}. ${refusal.advice}.`,
  );
}
