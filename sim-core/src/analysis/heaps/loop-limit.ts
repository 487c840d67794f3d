// A heap that has some values of another may be one that the game could never make, such as a list that leads back
// into itself. So experiments run on code whose loops count their rounds, and throw after too many.
import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import { Insertions } from "../../instrument/insertions.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import { parseBundle } from "../../instrument/syntax.ts";
import type { SimulationBundle } from "../../simulation/index.ts";

export const loopRounds = {
  count: 0,
  limit: Infinity,
  add(): void {
    if (++loopRounds.count > loopRounds.limit) throw new Error("A loop does not end.");
  },
};

const kept = /* @__PURE__ */ new WeakMap<SimulationBundle, RewrittenCode>();

/** The function that `roundCounts` calls. */
export const COUNT_ROUND = "retickRound";

/** A call at the start of each loop's body. That of a block stays on the line of its brace. */
export function roundCounts(tree: AnyNode): Insertions {
  const insertions = new Insertions();
  const count = ({ body }: { body: AnyNode }): void => {
    if (body.type === "BlockStatement") insertions.add(body.start + 1, `${COUNT_ROUND}();`);
    else insertions.wrap(body, `{${COUNT_ROUND}();`, "}");
  };
  simple(tree, {
    WhileStatement: count,
    DoWhileStatement: count,
    ForStatement: count,
    ForOfStatement: count,
  });
  return insertions;
}

export function withLoopLimit(bundle: SimulationBundle): RewrittenCode {
  if (kept.has(bundle)) return kept.get(bundle)!;
  const insertions = roundCounts(parseBundle(bundle.code));
  return kept.set(bundle, rewrittenCode(bundle, insertions, { [COUNT_ROUND]: loopRounds.add })).get(bundle)!;
}
