import type { AnyNode, Expression, Identifier } from "acorn";
import { fullAncestor } from "acorn-walk";
import { type Binding, type NameUse, resolveNames } from "../../instrument/scopes.ts";
import { lastNameOf, objectsWrittenBy } from "./syntax.ts";

/** A variable that outlives a call of the function which mentions it. */
interface Variable {
  name: string;
  /** The function that declares it. Absent for a global and for a module's variable. */
  closure?: AnyNode;
  /** Where the functions that change it start. */
  changedIn: Set<number>;
}

export interface Mention {
  variable: Variable;
  offset: number;
  /** The function or class field that it stands in. */
  owner: AnyNode;
}

/** Whether calling this method on a variable's value may change it. */
export type ChangeTest = (method: string, binding: Binding) => boolean;

const GLOBAL_OBJECTS = ["globalThis", "window", "self", "global"];
const MUTATORS = /^(set|add|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin)$/;

export const isMutator = (method: string): boolean => MUTATORS.test(method);

function rootOf(node: AnyNode): AnyNode {
  return node.type === "MemberExpression" ? rootOf(node.object) : node;
}

/** Each place at which a function mentions a global, or an outer variable that some inner function changes. */
export function listMentions(
  tree: Expression,
  uses: ReadonlyMap<Identifier, NameUse> = resolveNames(tree),
  mayChange: ChangeTest = isMutator,
): Mention[] {
  const variables = new Map<AnyNode | Binding | string, Variable>();
  const mentions: Mention[] = [];

  function variableFor(key: AnyNode | Binding | string, name: string, closure?: AnyNode): Variable {
    if (!variables.has(key)) variables.set(key, { name, closure, changedIn: new Set() });
    return variables.get(key)!;
  }

  function variableOf(binding: Binding): Variable {
    const { name, declaration, owner } = binding;
    // The bundler gives a class a second name, for use inside itself, so both go by the class.
    const value = declaration.type === "VariableDeclarator" ? declaration.init : declaration;
    const isClass = value && "superClass" in value;
    return variableFor(isClass ? value : binding, name, owner === tree ? undefined : owner);
  }

  const outerBindingOf = (node: AnyNode): Binding | undefined => {
    const use = uses.get(rootOf(node) as Identifier);
    return use?.isOuter ? use.binding : undefined;
  };

  // A variable goes by the name in its declarator, which is the first to be used outside any inner function.
  for (const { binding, isOuter } of uses.values()) if (binding && !isOuter) variableOf(binding);

  fullAncestor(tree, (node, _, ancestors) => {
    const changed = objectsWrittenBy(node).map(outerBindingOf);
    let mentioned: Variable | undefined;
    let isChanged = false;
    if (node.type === "Identifier") {
      const binding = outerBindingOf(node);
      mentioned = binding && variableOf(binding);
      isChanged = uses.get(node)?.isWrite === true;
    } else if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
      const binding = outerBindingOf(node.callee);
      if (binding && mayChange(lastNameOf(node.callee) ?? "", binding)) changed.push(binding);
    } else if (node.type === "MemberExpression" && node.object.type === "Identifier") {
      const { object } = node;
      if (!GLOBAL_OBJECTS.includes(object.name) || uses.get(object)?.binding) return;
      const key = lastNameOf(node);
      const name = key === undefined ? object.name : `${object.name}.${key}`;
      // Any code in the page may change a global.
      [mentioned, isChanged] = [variableFor(name, name), true];
    }
    if (!mentioned && changed.length === 0) return;
    const owner = ancestors.findLast(({ type }) => /Function|PropertyDefinition/.test(type))!;
    if (owner === tree) return;
    for (const binding of changed) if (binding) variableOf(binding).changedIn.add(owner.start);
    if (isChanged) mentioned?.changedIn.add(owner.start);
    if (mentioned) mentions.push({ variable: mentioned, offset: node.start, owner });
  });
  return mentions.filter(({ variable }) => variable.changedIn.size > 0);
}
