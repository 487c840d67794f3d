/** esbuild lowers `**` to this helper, which throws on a BigInt and is bound before the wrappers go in. */
export const POWER_HELPER = /^var (__pow\d*) = Math\.pow;$/m;

/** `**` as a function on one line. It looks `Math.pow` up at each call, so it finds the wrapper. */
export function powerFunction(name: string): string {
  const isBigInt = 'typeof base === "bigint" || typeof exponent === "bigint"';
  return `function ${name}(base, exponent) { return ${isBigInt} ? base ** exponent : Math.pow(base, exponent); }`;
}
