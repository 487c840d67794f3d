import { ABSENT, childCount, parsePath, RetickError } from "retick";
import type { MethodContext } from "../../protocol/messages.ts";
import type { SearchHit, SearchResult } from "../../protocol/views.ts";
import { labelOf, readSegments, valueText, walk } from "../values.ts";
import { treePathOf } from "./picture.ts";

const MAX_HITS = 100;
const SEARCHED_TEXT_LENGTH = 10_000;

export function isPath(text: string): boolean {
  try {
    return parsePath(text).length > 0;
  } catch {
    return false;
  }
}

/** The field that a text names, if it is a path of more than one step. */
function fieldAt(data: unknown, text: string): SearchHit | undefined {
  const segments = isPath(text) ? parsePath(text) : [];
  const value = segments.length > 1 ? readSegments(data, segments) : ABSENT;
  return value === ABSENT ? undefined : { path: treePathOf(data, text) ?? text, ...valueText(value) };
}

/** Each word must be in the field's key or in its value. A field's whole path finds it too. */
export async function searchState(
  data: unknown,
  text: string,
  context: MethodContext,
): Promise<SearchResult> {
  const named = fieldAt(data, text);
  if (named) return { hits: [named], more: false };
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const hits: SearchHit[] = [];
  let nodeCount = 0;
  for (const { path, segment, value } of walk(data)) {
    const line =
      `${labelOf(segment)} ${childCount(value) > 0 ? "" : valueText(value, SEARCHED_TEXT_LENGTH).text}`.toLowerCase();
    const isHit = words.every((word) => line.includes(word));
    if (isHit && hits.push({ path, ...valueText(value) }) > MAX_HITS) break;
    if (++nodeCount % 4096 !== 0) continue;
    await context.onProgress(0, 1);
    if (context.signal.aborted) throw new RetickError("cancelled", "A newer search has replaced this one.");
  }
  return { hits: hits.slice(0, MAX_HITS), more: hits.length > MAX_HITS };
}
