import type { AnyNode, Program } from "acorn";

/** The dotted name that an expression spells, such as `Math.pow`, without a leading `globalThis`. */
export function dottedName(node: AnyNode | null | undefined): string | undefined {
  if (node?.type === "Identifier") return node.name;
  if (node?.type !== "MemberExpression" || node.computed) return undefined;
  const owner = dottedName(node.object);
  return owner === "globalThis" ? dottedName(node.property) : `${owner ?? ""}.${dottedName(node.property)}`;
}

/**
 * The statements `var __pow = Math.pow`, which esbuild adds as it lowers `**`. They must be replaced: that
 * helper throws on a BigInt, and may be bound before the wrappers go in.
 */
export function powerHelpersOf({ body }: Program): { name: string; start: number; end: number }[] {
  return body.flatMap((node) => {
    if (node.type !== "VariableDeclaration" || node.declarations.length !== 1) return [];
    const [{ id, init }] = node.declarations;
    const isHelper =
      id.type === "Identifier" && id.name.startsWith("__pow") && dottedName(init)?.endsWith("Math.pow");
    return isHelper ? { name: id.name, start: node.start, end: node.end } : [];
  });
}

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
