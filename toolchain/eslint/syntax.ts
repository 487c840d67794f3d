import type { TSESLint, TSESTree } from "@typescript-eslint/utils";

export type Node = TSESTree.Node;
export type Source = Readonly<TSESLint.SourceCode>;
export type Variable = TSESLint.Scope.Variable;
export type FunctionNode =
  TSESTree.ArrowFunctionExpression | TSESTree.FunctionDeclaration | TSESTree.FunctionExpression;

/** Syntax that leaves the value inside it as it is. */
const WRAPPERS = new Set<string>([
  "ChainExpression",
  "TSAsExpression",
  "TSNonNullExpression",
  "TSSatisfiesExpression",
  "TSTypeAssertion",
]);

export function unwrap(node: Node): Node {
  return WRAPPERS.has(node.type) ? unwrap((node as TSESTree.ChainExpression).expression) : node;
}

export function withWrappers(node: Node): Node {
  return node.parent && WRAPPERS.has(node.parent.type) ? withWrappers(node.parent) : node;
}

export function isFunction(node: Node): node is FunctionNode {
  return ["ArrowFunctionExpression", "FunctionDeclaration", "FunctionExpression"].includes(node.type);
}

export function enclosingFunction({ parent }: Node): FunctionNode | undefined {
  if (!parent) return undefined;
  return isFunction(parent) ? parent : enclosingFunction(parent);
}

export function staticText(node: Node): string | undefined {
  if (node.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  if (node.type !== "TemplateLiteral" || node.expressions.length > 0) return undefined;
  return node.quasis[0].value.cooked ?? undefined;
}

/** The name in `a.name`, `a["name"]` or `{ name: … }`. */
export function keyOf(node: Node): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : "key" in node ? node.key : undefined;
  if (!key || !("computed" in node)) return undefined;
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Identifier" && !node.computed ? key.name : staticText(key);
}

export function methodNameOf(call: TSESTree.CallExpression): string | undefined {
  return keyOf(unwrap(call.callee));
}

/** The `a.b` around `a`. */
export function memberOn(node: Node): TSESTree.MemberExpression | undefined {
  const object = withWrappers(node);
  const { parent } = object;
  return parent?.type === "MemberExpression" && parent.object === object ? parent : undefined;
}

/** The `f()` or `new f()` around `f`. */
export function callOn(node: Node): TSESTree.CallExpression | TSESTree.NewExpression | undefined {
  const callee = withWrappers(node);
  const { parent } = callee;
  const isCall = parent?.type === "CallExpression" || parent?.type === "NewExpression";
  return isCall && parent.callee === callee ? parent : undefined;
}

export const scopesOf = (source: Source): TSESLint.Scope.Scope[] => source.scopeManager?.scopes ?? [];

/** What the scope manager resolved each name to, and the variable of each name that declares one. */
const variablesByIdentifier = oncePerFile((source) => {
  const variables = new Map<Node, Variable>();
  for (const variable of scopesOf(source).flatMap((scope) => scope.variables)) {
    if (variable.defs.length === 0) continue;
    for (const identifier of variable.identifiers) variables.set(identifier, variable);
    for (const { identifier } of variable.references) variables.set(identifier, variable);
  }
  return variables;
});

/** Nothing for a global that the file does not declare. */
export function variableOf(source: Source, identifier: TSESTree.Identifier): Variable | undefined {
  return variablesByIdentifier(source).get(identifier);
}

export function readsOf(variable: Variable): Node[] {
  return variable.references.filter((reference) => reference.isRead()).map(({ identifier }) => identifier);
}

export function isReassigned(variable: Variable): boolean {
  return variable.references.some((reference) => reference.isWrite() && !reference.init);
}

export function isExported(variable: Variable): boolean {
  const exports = (node: Node | null | undefined): boolean => node?.type.startsWith("Export") ?? false;
  return variable.defs.some(({ node, type }) => {
    if (type === "Parameter") return false;
    return exports(node.type === "VariableDeclarator" ? node.parent.parent : node.parent);
  });
}

/** Follows names that are never reassigned to the expression or function that they stand for. */
export function resolve(source: Source, start: Node, seen = new Set<Node>()): Node {
  const node = unwrap(start);
  if (node.type !== "Identifier" || seen.has(node)) return node;
  const variable = variableOf(source, node);
  if (!variable || isReassigned(variable)) return node;
  const { node: declaration, type } = variable.defs[0];
  if (type === "FunctionName") return declaration;
  const isPlain = declaration.type === "VariableDeclarator" && declaration.id.type === "Identifier";
  return isPlain && declaration.init ? resolve(source, declaration.init, seen.add(node)) : node;
}

export function* descendants(source: Source, node: Node): Generator<Node> {
  yield node;
  for (const key of source.visitorKeys[node.type] ?? []) {
    const children = [node[key as keyof Node]].flat() as (Node | null | undefined)[];
    for (const child of children) if (child) yield* descendants(source, child);
  }
}

export function returnedValues(source: Source, fn: FunctionNode): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  return [...descendants(source, fn.body)].flatMap((node) =>
    node.type === "ReturnStatement" && node.argument && enclosingFunction(node) === fn ? [node.argument] : [],
  );
}

/** Lets all rules share one analysis of a file. */
export function oncePerFile<Result>(analyse: (source: Source) => Result): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => {
    if (!results.has(source)) results.set(source, analyse(source));
    return results.get(source) as Result;
  };
}
