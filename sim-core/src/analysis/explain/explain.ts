import type { Replay } from "../../replay/index.ts";
import { withCallSites } from "../call-stack.ts";
import type { ExplainOptions, Explanation } from "./explanation.ts";
import { explainPair } from "./pair.ts";
import { explainSingle } from "./single.ts";

/** Says where and why two runs diverge. With one replay, it says why that does not reproduce. */
export function explain(a: Replay, b?: Replay, options: ExplainOptions = {}): Promise<Explanation> {
  return withCallSites(() => (b ? explainPair(a, b, options) : explainSingle(a, options)));
}
