import { previewOf } from "../state/describe.ts";
import { literalOf } from "../state/text.ts";
import type { Change } from "./change.ts";

/** A change as single lines of safe text. Each is empty where the change has no such part. */
export interface ChangeDescription {
  a: string;
  b: string;
  /** The difference and the distance in units in the last place (ULPs), or the note. */
  detail: string;
}

const PREVIEW_LENGTH = 100;
const DIFFERENCE_DIGITS = 6;
/** A greater distance says nothing that the difference does not. */
const MAX_SHOWN_ULPS = 1_000_000;

export function describeChange(change: Change): ChangeDescription {
  const { a, b, kind } = change;
  const detail = change.note ?? distanceText(change);
  if (typeof a === "string" && typeof b === "string") return { ...previewStrings(a, b), detail };
  return {
    a: kind === "added" ? "" : previewOf(a, PREVIEW_LENGTH),
    b: kind === "removed" ? "" : previewOf(b, PREVIEW_LENGTH),
    detail,
  };
}

function distanceText({ difference, ulps }: Change): string {
  if (difference === undefined) return "";
  if (ulps === 0) return "the sign of zero";
  const isFraction = typeof difference === "number" && !Number.isInteger(difference);
  const signed = `${difference > 0 ? "+" : ""}${isFraction ? Number(difference.toPrecision(DIFFERENCE_DIGITS)) : difference}`;
  if (ulps === undefined || ulps > MAX_SHOWN_ULPS) return signed;
  return `${signed}, ${ulps} ${ulps === 1 ? "ULP" : "ULPs"}`;
}

/** Long strings are cut so that their first difference shows. */
function previewStrings(a: string, b: string): { a: string; b: string } {
  let commonLength = 0;
  while (commonLength < a.length && a[commonLength] === b[commonLength]) commonLength++;
  const start = commonLength < PREVIEW_LENGTH - 20 ? 0 : commonLength - 20;
  const cut = (text: string): string => {
    const end = start + PREVIEW_LENGTH;
    return (start > 0 ? "…" : "") + literalOf(text.slice(start, end)) + (end < text.length ? "…" : "");
  };
  return { a: cut(a), b: cut(b) };
}
