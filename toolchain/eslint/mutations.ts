import { coreNameOf, outsideNameOf } from "./outside-names.ts";
import { callOn, isFunction, keyOf, memberOn, readsOf, resolve, withWrappers } from "./syntax.ts";
import type { Node, Source, Variable } from "./syntax.ts";

const MUTATING_METHODS =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear|next|set(Big)?(Int|Uint|Float)\d+)$/;
const MUTATING_FUNCTIONS =
  /^(Object\.(assign|definePropert(y|ies))|Reflect\.(set|deleteProperty|defineProperty))$/;
const GIVES_ELEMENT = /^(get|at|find|findLast)$/;
const STATEFUL_CORE = /^(Random|IdGenerator)(\.|$)/;

function isWritten(target: Node): boolean {
  const { parent } = target;
  switch (parent?.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === target;
    case "UnaryExpression":
      return parent.operator === "delete";
    case "Property":
      return parent.parent.type === "ObjectPattern" && parent.value === target;
    default:
      return ["UpdateExpression", "ArrayPattern", "RestElement"].includes(parent?.type ?? "");
  }
}

/** The variables that come to hold a value, or parts of it. */
function aliasesOf(source: Source, value: Node): Variable[] {
  const { parent } = value;
  if (parent?.type === "VariableDeclarator") return [...source.getDeclaredVariables(parent)];
  if (parent?.type === "ForOfStatement" && parent.right === value)
    return [...source.getDeclaredVariables(parent.left)];
  if (parent?.type !== "CallExpression") return [];
  const fn = resolve(source, parent.callee);
  return parametersAt(
    source,
    fn,
    parent.arguments.findIndex((argument) => argument === value),
  );
}

function parametersAt(source: Source, fn: Node, position: number): Variable[] {
  const parameter = isFunction(fn) ? fn.params[position] : undefined;
  return source.getDeclaredVariables(fn).filter(({ identifiers }) => identifiers[0] === parameter);
}

/** An object literal's own `add` or `set` may be anything: a table of functions, say. */
function isOwnMethod(source: Source, object: Node, name: string): boolean {
  const literal = resolve(source, object);
  return (
    literal.type === "ObjectExpression" && literal.properties.some((property) => keyOf(property) === name)
  );
}

/** Whether the value at this place, or something inside it, is changed: here, or through an alias in this file. */
export function isMutatedAt(source: Source, start: Node, seen = new Set<Variable>()): boolean {
  const throughAliases = (aliases: Variable[]): boolean =>
    aliases.some(
      (alias) => !seen.has(alias) && readsOf(alias).some((use) => isMutatedAt(source, use, seen.add(alias))),
    );
  const value = withWrappers(start);
  const member = memberOn(value);
  if (!member) {
    const { parent } = value;
    const isTarget = parent?.type === "CallExpression" && parent.arguments[0] === value;
    if (isTarget && MUTATING_FUNCTIONS.test(outsideNameOf(source, parent.callee) ?? "")) return true;
    return throughAliases(aliasesOf(source, value));
  }
  const call = callOn(member);
  if (!call) return isWritten(withWrappers(member)) || isMutatedAt(source, member, seen);
  const method = keyOf(member) ?? "";
  if (GIVES_ELEMENT.test(method)) return isMutatedAt(source, call, seen);
  if (method === "forEach" && call.arguments[0]) {
    return throughAliases(parametersAt(source, resolve(source, call.arguments[0]), 0));
  }
  // What an import's `add` does is not known here: `Fixed.add` changes nothing.
  const isImported = outsideNameOf(source, value) !== undefined;
  return MUTATING_METHODS.test(method) && !isImported && !isOwnMethod(source, value, method);
}

/** Every use of a generator moves it on. */
export function holdsGenerator(source: Source, { defs: [{ node }] }: Variable): boolean {
  const value = node.type === "VariableDeclarator" && node.init ? resolve(source, node.init) : undefined;
  const isMade = value?.type === "NewExpression" || value?.type === "CallExpression";
  return isMade && STATEFUL_CORE.test(coreNameOf(source, value.callee) ?? "");
}
