import { type CodeSource, codeSourceOf } from "../simulation/code-source.ts";
import type { SimulationBundle } from "../simulation/instance.ts";
import { frameAtOffset, lineStartsOf } from "../simulation/source-map.ts";
import type { Insertions } from "./insertions.ts";

let rewrittenCount = 0;

/**
 * A bundle with text put into it. `helpers` are the names that this text uses, or that hide a global, with their
 * values. Stacks are given in terms of the original.
 */
export function rewrittenCode(
  original: SimulationBundle,
  insertions: Insertions,
  helpers: Record<string, unknown>,
): CodeSource {
  const globalName = `__retickHelpers${++rewrittenCount}`;
  const prefix = `(({${Object.keys(helpers).join()}})=>`;
  const bundle = {
    hash: original.hash,
    code: `${prefix}${insertions.applyTo(original.code)})(${globalName})`,
  };
  const source = codeSourceOf(bundle);
  const locate: CodeSource["locate"] = (stack) =>
    source.locate(stack).flatMap(({ line, column, functionName }) => {
      const offset = lineStartsOf(bundle)[line - 1] + column - 1 - prefix.length;
      return frameAtOffset(original, insertions.originalOffset(offset), functionName) ?? [];
    });
  return {
    locate,
    async load(...args) {
      Reflect.set(globalThis, globalName, helpers);
      try {
        return { ...(await source.load(...args)), locate };
      } finally {
        Reflect.deleteProperty(globalThis, globalName);
      }
    },
  };
}
