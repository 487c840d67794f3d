import type { Loader } from "esbuild";
import { MATH_FUNCTIONS } from "retick";
import { POWER_HELPER, powerFunction } from "../bundle/powers.ts";

/** `**` outside the two ends of a doc comment. */
const MAYBE_POWER = /(?<![/*])\*\*(?![/*])|(?<![/*])\*\*\/\*|\*\/\*\*/;
const WRAPPED_FUNCTIONS = [...MATH_FUNCTIONS, "random"].map((name) => `Math.${name}`);

/**
 * Makes all the approximate math of one module reach the wrappers, as it does in the replay's
 * bundle: it lowers `**`, and spells calls so that a minifier neither works them out nor drops them.
 */
export async function exposeMath(
  code: string,
  id: string,
  loader: Loader,
): Promise<{ code: string; map: string } | undefined> {
  if (!MAYBE_POWER.test(code) && !WRAPPED_FUNCTIONS.some((name) => code.includes(name))) return undefined;
  const { transform } = await import("esbuild");
  const lowered = await transform(code, {
    loader,
    jsx: "preserve",
    supported: { "exponent-operator": false },
    define: Object.fromEntries(WRAPPED_FUNCTIONS.map((name) => [name, `globalThis.${name}`])),
    sourcemap: "external",
    sourcefile: id,
    logLevel: "silent",
  });
  return {
    code: lowered.code.replace(POWER_HELPER, (_line, name: string) => powerFunction(name)),
    map: lowered.map,
  };
}
