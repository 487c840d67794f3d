/** esbuild lowers `**` to this helper, which throws on a BigInt and is bound before the wrappers go in. */
export const POWER_HELPER = /^var (__pow\d*) = (?:globalThis\.)?Math\.pow;$/m;

/**
 * `**` as a function on one line. It looks `Math.pow` up at each call, so it finds the wrapper, and does so
 * through `globalThis`, or a minifier would turn the call back into `**`.
 */
export function powerFunction(name: string, alsoNativeIf?: string): string {
  const isBigInt = 'typeof base === "bigint" || typeof exponent === "bigint"';
  const isNative = alsoNativeIf === undefined ? isBigInt : `${alsoNativeIf} || ${isBigInt}`;
  const power = `${isNative} ? base ** exponent : globalThis.Math.pow(base, exponent)`;
  return `function ${name}(base, exponent) { return ${power}; }`;
}
