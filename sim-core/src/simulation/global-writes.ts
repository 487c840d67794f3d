// Which globals a bundle writes to. It is asked only when the code meets a global that the program around it has made,
// so most bundles are never parsed for it. Names are matched without their scopes, which errs toward finding more.
import { type AnyNode, parseExpressionAt } from "acorn";
import { full } from "acorn-walk";
import type { SimulationBundle } from "./instance.ts";

/** Each key as `String` gives it. */
interface GlobalWrites {
  /** With `=`, `??=`, `||=` or `defineProperty`. */
  assigned: Set<string>;
  /** With `++`, `+=` and the like. */
  updated: Set<string>;
}

const GLOBAL_OBJECT_NAMES = ["globalThis", "window", "self", "global"];
const ASSIGNING_OPERATORS = ["=", "??=", "||="];

const known = /* @__PURE__ */ new WeakMap<SimulationBundle, GlobalWrites>();

const propertyNameOf = (node: AnyNode): string | undefined =>
  node.type === "MemberExpression" && node.property.type === "Identifier" ? node.property.name : undefined;

function findWrites(code: string): GlobalWrites {
  const tree = parseExpressionAt(code, 0, { ecmaVersion: "latest" });
  const aliases = new Set(GLOBAL_OBJECT_NAMES);
  const constants = new Map<string, string>();
  const writes: GlobalWrites = { assigned: new Set(), updated: new Set() };

  function isGlobalObject(node: AnyNode): boolean {
    if (node.type === "ConditionalExpression") return [node.consequent, node.alternate].some(isGlobalObject);
    if (node.type === "LogicalExpression") return [node.left, node.right].some(isGlobalObject);
    return node.type === "Identifier" && aliases.has(node.name);
  }
  function keyOf(node: AnyNode | undefined): string | undefined {
    if (node?.type === "CallExpression" && propertyNameOf(node.callee) === "for")
      return `Symbol(${keyOf(node.arguments[0])})`;
    if (node?.type === "Identifier") return constants.get(node.name);
    return node?.type === "Literal" ? String(node.value) : undefined;
  }
  function note(target: AnyNode, keys: Set<string>): void {
    if (target.type === "Identifier" && keys === writes.updated) keys.add(target.name);
    if (target.type === "MemberExpression" && isGlobalObject(target.object))
      keys.add((target.computed ? keyOf(target.property) : propertyNameOf(target)) ?? "");
  }

  // The first pass finds the names that the second one needs.
  full(tree, (node) => {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init) {
      const key = keyOf(node.init);
      if (key !== undefined) constants.set(node.id.name, key);
      if (isGlobalObject(node.init)) aliases.add(node.id.name);
    } else if (node.type === "CallExpression" && "params" in node.callee) {
      for (const [at, parameter] of node.callee.params.entries())
        if (parameter.type === "Identifier" && node.arguments[at] && isGlobalObject(node.arguments[at]))
          aliases.add(parameter.name);
    }
  });
  full(tree, (node) => {
    if (node.type === "UpdateExpression") note(node.argument, writes.updated);
    else if (node.type === "AssignmentExpression")
      note(node.left, ASSIGNING_OPERATORS.includes(node.operator) ? writes.assigned : writes.updated);
    else if (
      node.type === "CallExpression" &&
      node.arguments.length > 1 &&
      isGlobalObject(node.arguments[0])
    ) {
      const [method, second] = [propertyNameOf(node.callee), node.arguments[1]];
      if (method === "defineProperty") writes.assigned.add(keyOf(second) ?? "");
      for (const property of method === "assign" && second.type === "ObjectExpression"
        ? second.properties
        : [])
        if (property.type === "Property" && property.key.type === "Identifier")
          writes.assigned.add(property.key.name);
    }
  });
  return writes;
}

export function globalWritesOf(bundle: SimulationBundle): GlobalWrites {
  if (!known.has(bundle)) known.set(bundle, findWrites(bundle.code));
  return known.get(bundle)!;
}
