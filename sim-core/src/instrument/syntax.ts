import { type AnyNode, type FunctionExpression, type Options, parseExpressionAt } from "acorn";
import { PARSE_OPTIONS } from "./scopes.ts";

export function parseBundle(code: string, options?: Partial<Options>): FunctionExpression {
  return parseExpressionAt(code, 0, { ...PARSE_OPTIONS, ...options }) as FunctionExpression;
}

/** What comes before this offset is the bundle's copy of sim-core. */
export function userCodeStart(code: string): number {
  return code.indexOf("retickHost.begin(");
}

export function keyOf({ key, computed }: { key: AnyNode; computed: boolean }): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return !computed && key.type === "Identifier" ? key.name : undefined;
}

/** The last name in `a` or `a.b`. */
export function lastNameOf(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type !== "MemberExpression") return undefined;
  return keyOf({ key: node.property, computed: node.computed });
}

/** Wrapping such a node in a call would end the chain's short circuit early. */
export function isInOptionalChain(node: AnyNode): boolean {
  if (node.type === "MemberExpression") return node.optional || isInOptionalChain(node.object);
  return node.type === "CallExpression" && (node.optional || isInOptionalChain(node.callee));
}

export function isFunctionOrClass({ type = "" }: { type?: string }): boolean {
  return /Function|Class/.test(type);
}

/** The names and members in the left side of an assignment. */
function targetsIn(pattern: AnyNode | null): AnyNode[] {
  switch (pattern?.type) {
    case "Identifier":
    case "MemberExpression":
      return [pattern];
    case "ChainExpression":
    case "ParenthesizedExpression":
      return targetsIn(pattern.expression);
    case "ArrayPattern":
      return pattern.elements.flatMap(targetsIn);
    case "ObjectPattern":
      return pattern.properties.flatMap(targetsIn);
    case "Property":
      return targetsIn(pattern.value);
    case "AssignmentPattern":
      return targetsIn(pattern.left);
    case "RestElement":
      return targetsIn(pattern.argument);
    default:
      return [];
  }
}

/** The names and members that a node assigns to or deletes. A declaration has none. */
export function targetsOf(node: AnyNode): AnyNode[] {
  const { type } = node;
  if (type === "AssignmentExpression" || type === "ForInStatement" || type === "ForOfStatement")
    return targetsIn(node.left);
  const isDelete = type === "UnaryExpression" && node.operator === "delete";
  return isDelete || type === "UpdateExpression" ? targetsIn(node.argument) : [];
}
