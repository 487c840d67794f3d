import type { TSESTree } from "@typescript-eslint/utils";
import {
  descendants,
  isExported,
  isReassigned,
  keyOf,
  memberOn,
  oncePerFile,
  readsOf,
  resolve,
  scopesOf,
  staticText,
  unwrap,
  variableOf,
  withWrappers,
  type Node,
  type Source,
  type Variable,
} from "./syntax.ts";

/** A place that uses something which the file did not define, however it is spelled there. */
export interface OutsideUse {
  readonly node: Node;
  /** `Math.sin` for a global; `<crypto>.randomUUID` for an import. */
  readonly name: string;
}

const GLOBAL_OBJECTS = new Set(["globalThis", "window", "self", "global"]);

function member(owner: string | undefined, key: string | undefined): string | undefined {
  if (owner === undefined || key === undefined) return undefined;
  if (GLOBAL_OBJECTS.has(owner)) return key;
  return key === "default" && owner.endsWith(">") ? owner : `${owner}.${key}`;
}

function moduleName(specifier: Node | undefined): string | undefined {
  const text = specifier && staticText(specifier);
  return text && `<${text.replace(/^node:/, "")}>`;
}

function importedName(specifier: Node): string | undefined {
  if (specifier.parent?.type !== "ImportDeclaration") return undefined;
  const module = moduleName(specifier.parent.source);
  if (specifier.type !== "ImportSpecifier") return module;
  const { imported } = specifier;
  return member(module, imported.type === "Identifier" ? imported.name : imported.value);
}

function boundName(source: Source, target: Node, seen: Set<Variable>): string | undefined {
  const { parent } = target;
  if (parent?.type === "VariableDeclarator")
    return parent.init ? outsideNameOf(source, parent.init, seen) : undefined;
  if (parent?.type === "AssignmentPattern") return boundName(source, parent, seen);
  if (parent?.type === "Property") return member(boundName(source, parent.parent, seen), keyOf(parent));
  return undefined;
}

function variableName(source: Source, variable: Variable, seen: Set<Variable>): string | undefined {
  const [definition] = variable.defs;
  if (definition.type === "ImportBinding") return importedName(definition.node);
  if (definition.type !== "Variable" || seen.has(variable) || isReassigned(variable)) return undefined;
  const isAmbientDeclaration = definition.parent.declare;
  return isAmbientDeclaration ? variable.name : boundName(source, definition.name, seen.add(variable));
}

/** Sees through aliases, destructuring, imports and `globalThis`; a shadowed global has no such name. */
export function outsideNameOf(source: Source, start: Node, seen = new Set<Variable>()): string | undefined {
  const node = unwrap(start);
  switch (node.type) {
    case "Identifier": {
      const variable = variableOf(source, node);
      return variable ? variableName(source, variable, seen) : node.name;
    }
    case "MemberExpression": {
      const key = keyOf(node) ?? staticText(resolve(source, node.property));
      return member(outsideNameOf(source, node.object, seen), key);
    }
    case "TSQualifiedName":
      return member(outsideNameOf(source, node.left, seen), node.right.name);
    case "CallExpression":
      return outsideNameOf(source, node.callee, seen) === "require"
        ? moduleName(node.arguments[0])
        : undefined;
    default:
      return undefined;
  }
}

export function isGlobalObject(source: Source, node: Node): boolean {
  return node.type === "Identifier" && GLOBAL_OBJECTS.has(node.name) && !variableOf(source, node);
}

/** `Fixed.mul` for sim-core's, also where the game passes it on through a module of its own. */
export function coreNameOf(source: Source, node: Node): string | undefined {
  return /^<(?:retick|\.[^>]*)>\.(.+)/.exec(outsideNameOf(source, node) ?? "")?.[1];
}

/** An alias is judged where it is used, since that may be in `draw`. */
function onlyFeedsAlias(source: Source, node: Node): boolean {
  const { parent } = withWrappers(node);
  if (parent?.type !== "VariableDeclarator") return false;
  return source.getDeclaredVariables(parent).every((variable) => variableName(source, variable, new Set()));
}

function useAt(source: Source, start: Node): OutsideUse[] {
  const name = outsideNameOf(source, start);
  if (name === undefined) return [];
  const outer = memberOn(start);
  if (outer && outsideNameOf(source, outer) !== undefined) return useAt(source, outer);
  return onlyFeedsAlias(source, start) ? [] : [{ node: start, name }];
}

/** An alias whose uses cannot be seen from here counts as a use itself. */
function aliasUsedElsewhere(source: Source, variable: Variable): OutsideUse[] {
  if (variable.defs[0]?.type !== "Variable" || variable.defs[0].parent.declare) return [];
  const name = variableName(source, variable, new Set());
  const isUnseen = isExported(variable) || readsOf(variable).length === 0;
  return name !== undefined && isUnseen ? [{ node: variable.identifiers[0], name }] : [];
}

function isInType({ parent }: TSESTree.Node): boolean {
  return [
    "TSTypeQuery",
    "TSQualifiedName",
    "TSTypeReference",
    "TSClassImplements",
    "TSInterfaceHeritage",
  ].includes(parent?.type ?? "");
}

export const outsideUsesOf = oncePerFile((source): OutsideUse[] => {
  const scopes = scopesOf(source);
  const reads = scopes.flatMap((scope) => scope.references).filter((reference) => reference.isRead());
  const identifiers = new Set(reads.map(({ identifier }) => identifier).filter((node) => !isInType(node)));
  const calls = [...descendants(source, source.ast)].filter((node) => node.type === "CallExpression");
  return [
    ...[...identifiers, ...calls].flatMap((node) => useAt(source, node)),
    ...scopes.flatMap((scope) => scope.variables).flatMap((variable) => aliasUsedElsewhere(source, variable)),
  ];
});
