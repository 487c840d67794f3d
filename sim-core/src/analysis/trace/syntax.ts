import type { AnyNode, Node } from "acorn";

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

export function isFunctionOrClass(node: Node): boolean {
  return /Function|Class/.test(node.type);
}

/** The expressions of the objects that an assignment to `target` writes to. */
export function writtenObjectsOf(target: AnyNode | null): AnyNode[] {
  switch (target?.type) {
    case "MemberExpression":
      return [target.object];
    case "ChainExpression":
      return writtenObjectsOf(target.expression);
    case "ArrayPattern":
      return target.elements.flatMap(writtenObjectsOf);
    case "ObjectPattern":
      return target.properties.flatMap(writtenObjectsOf);
    case "Property":
      return writtenObjectsOf(target.value);
    case "AssignmentPattern":
      return writtenObjectsOf(target.left);
    case "RestElement":
      return writtenObjectsOf(target.argument);
    default:
      return [];
  }
}
