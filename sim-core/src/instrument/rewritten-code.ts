import { type CodeSource, codeSourceOf } from "../simulation/code-source.ts";
import type { SimulationBundle } from "../simulation/instance.ts";
import { frameAtOffset, lineStartsOf } from "../simulation/source-map.ts";
import type { Insertions } from "./insertions.ts";

/** A bundle's text after any number of rewrites, which is what the next one starts from. */
export interface Rewriting {
  text: string;
  helpers: Record<string, unknown>;
  originalOffset(offset: number): number;
}

export interface RewrittenCode extends CodeSource {
  /** The original. */
  readonly bundle: SimulationBundle;
  readonly rewriting: Rewriting;
}

let rewrittenCount = 0;

export const isRewritten = (code: object): code is RewrittenCode => "rewriting" in code;

export function rewritingOf(code: SimulationBundle | RewrittenCode): Rewriting {
  return isRewritten(code) ? code.rewriting : { text: code.code, helpers: {}, originalOffset: (at) => at };
}

/**
 * A bundle, or an earlier rewrite of one, with text put into it. `helpers` are the names that this text uses, or that
 * hide a global, with their values. Stacks are given in terms of the original.
 */
export function rewrittenCode(
  base: SimulationBundle | RewrittenCode,
  insertions: Insertions,
  helpers: Record<string, unknown>,
): RewrittenCode {
  const original = isRewritten(base) ? base.bundle : base;
  const earlier = rewritingOf(base);
  const rewriting: Rewriting = {
    text: insertions.applyTo(earlier.text),
    helpers: { ...earlier.helpers, ...helpers },
    originalOffset: (offset) => earlier.originalOffset(insertions.originalOffset(offset)),
  };
  const globalName = `__retickHelpers${++rewrittenCount}`;
  const prefix = `(({${Object.keys(rewriting.helpers).join()}})=>`;
  const bundle = { hash: original.hash, code: `${prefix}${rewriting.text})(${globalName})` };
  const source = codeSourceOf(bundle);
  const locate: CodeSource["locate"] = (stack) =>
    source.locate(stack).flatMap(({ line, column, functionName }) => {
      const offset = lineStartsOf(bundle)[line - 1] + column - 1 - prefix.length;
      return frameAtOffset(original, rewriting.originalOffset(offset), functionName) ?? [];
    });
  let loadingCount = 0;
  return {
    bundle: original,
    rewriting,
    locate,
    async load(handlerFor, options) {
      Reflect.set(globalThis, globalName, rewriting.helpers);
      loadingCount++;
      try {
        return { ...(await source.load(handlerFor, { ...options, original })), bundle: original, locate };
      } finally {
        if (--loadingCount === 0) Reflect.deleteProperty(globalThis, globalName);
      }
    },
  };
}
