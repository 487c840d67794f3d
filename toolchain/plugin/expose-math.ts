import { transform } from "esbuild";
import { MATH_FUNCTIONS } from "retick";
import { powerFunction, powerHelpersOf } from "../bundle/powers.ts";
import { parseJavaScript, type Parse } from "./syntax.ts";

const WRAPPED = [
  ...MATH_FUNCTIONS.map((name) => `Math.${name}`),
  "Math.random",
  "Date.now",
  "performance.now",
];

export interface Edit {
  code: string;
  /** A source map, as JSON. */
  map: string;
}

export interface Exposing {
  parse?: Parse;
  /** What the calls go through, for a tool that sees through `globalThis`. */
  globalName?: string;
}

/**
 * Makes all the approximate math of one JavaScript module reach the wrappers: it lowers `**`, and spells
 * calls so that a minifier neither works them out nor drops them.
 */
export async function exposeMath(
  code: string,
  id: string,
  { parse = parseJavaScript, globalName = "globalThis" }: Exposing = {},
): Promise<Edit | undefined> {
  if (!code.includes("**") && !code.includes("Math") && !code.includes(".now")) return undefined;
  const lowered = await transform(code, {
    supported: { "exponent-operator": false },
    define: Object.fromEntries(WRAPPED.map((name) => [name, `${globalName}.${name}`])),
    sourcemap: "external",
    sourcefile: id,
    logLevel: "silent",
    // What is not JavaScript yet belongs to a later plugin, and a syntax error is the build tool's to report.
  }).catch(() => undefined);
  if (!lowered) return undefined;
  let exposed = lowered.code;
  if (!exposed.includes("__pow") && !exposed.includes(`${globalName}.`)) return undefined;
  const helpers = exposed.includes("__pow") ? powerHelpersOf(parse(exposed)) : [];
  for (const { name, start, end } of helpers.reverse())
    exposed = exposed.slice(0, start) + powerFunction(name) + exposed.slice(end);
  return { code: exposed, map: lowered.map };
}
