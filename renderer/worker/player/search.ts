import { childCount } from "retick";
import type { Call } from "../../protocol/messages.ts";
import type { SearchHit } from "../../protocol/views.ts";
import { labelOf, valueText, walk } from "../values.ts";

const MAX_HITS = 100;
const SEARCHED_TEXT_LENGTH = 10_000;

/** Each word must be in the field's key or in its value. A field's whole path finds it too. */
export async function searchState(
  data: unknown,
  text: string,
  call: Call,
): Promise<{ hits: SearchHit[]; more: boolean }> {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const hits: SearchHit[] = [];
  let placeCount = 0;
  for (const { path, segment, value } of walk(data)) {
    const line =
      `${labelOf(segment)} ${childCount(value) > 0 ? "" : valueText(value, SEARCHED_TEXT_LENGTH).text}`.toLowerCase();
    const isHit = path === text || words.every((word) => line.includes(word));
    if (isHit && hits.push({ path, ...valueText(value) }) > MAX_HITS) break;
    if (++placeCount % 4096 === 0) await call.onProgress(0, 1);
  }
  return { hits: hits.slice(0, MAX_HITS), more: hits.length > MAX_HITS };
}
