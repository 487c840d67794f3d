import type { Replay } from "../../replay/index.ts";
import { withCallSites } from "../call-stack.ts";
import type { ExplainOptions, Explanation } from "./explanation.ts";
import { explainPair } from "./pair.ts";
import { explainSingle } from "./single.ts";

/** A sentence may begin with a name such as "the first run". A file's name keeps its case. */
const capitalised = (sentence: string): string => sentence.replace(/^the /, "The ");

/** Says where and why two runs diverge. With one replay, it says why that does not reproduce. */
export async function explain(a: Replay, b?: Replay, options: ExplainOptions = {}): Promise<Explanation> {
  const found = await withCallSites(() => (b ? explainPair(a, b, options) : explainSingle(a, options)));
  return { ...found, summary: capitalised(found.summary), sentences: found.sentences.map(capitalised) };
}
