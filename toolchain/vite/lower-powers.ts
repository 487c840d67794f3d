import { POWER_HELPER, powerFunction } from "../bundle/powers.ts";

/** `**` outside the two ends of a doc comment. */
const MAYBE_POWER = /(?<![/*])\*\*(?![/*])|(?<![/*])\*\*\/\*|\*\/\*\*/;

/** Rewrites `**` and `**=` in one JavaScript module, as the bundler does, or gives nothing if it has none. */
export async function lowerPowers(
  code: string,
  id: string,
): Promise<{ code: string; map: string } | undefined> {
  if (!MAYBE_POWER.test(code)) return undefined;
  const { transform } = await import("esbuild");
  const lowered = await transform(code, {
    supported: { "exponent-operator": false },
    sourcemap: "external",
    sourcefile: id,
    logLevel: "silent",
  });
  const redirected = lowered.code.replace(POWER_HELPER, (_line, name: string) => powerFunction(name));
  return redirected === lowered.code ? undefined : { code: redirected, map: lowered.map };
}
