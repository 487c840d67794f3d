// A heap that has some values of another may be one that the game could never make, such as a list that leads back
// into itself. So experiments run on code whose loops count their rounds, and throw after too many.
import { type Node, parseExpressionAt } from "acorn";
import { simple } from "acorn-walk";
import { Insertions } from "../../instrument/insertions.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import { PARSE_OPTIONS } from "../../instrument/scopes.ts";
import type { SimulationBundle } from "../../simulation/index.ts";

export const loopRounds = {
  count: 0,
  limit: Infinity,
  add(): void {
    if (++loopRounds.count > loopRounds.limit) throw new Error("A loop does not end.");
  },
};

const kept = /* @__PURE__ */ new WeakMap<SimulationBundle, RewrittenCode>();

export function withLoopLimit(bundle: SimulationBundle): RewrittenCode {
  if (kept.has(bundle)) return kept.get(bundle)!;
  const insertions = new Insertions();
  const count = ({ body }: { body: Node }): void => insertions.wrap(body, "{retickRound();", "}");
  const loops = {
    WhileStatement: count,
    DoWhileStatement: count,
    ForStatement: count,
    ForOfStatement: count,
  };
  simple(parseExpressionAt(bundle.code, 0, PARSE_OPTIONS), loops);
  return kept.set(bundle, rewrittenCode(bundle, insertions, { retickRound: loopRounds.add })).get(bundle)!;
}
