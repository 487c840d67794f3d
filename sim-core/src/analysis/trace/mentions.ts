import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import { parseBundle } from "./instrument.ts";
import { isFunctionOrClass, lastNameOf } from "./syntax.ts";

/** A variable that outlives a call of the function which mentions it. */
interface Variable {
  name: string;
  /** Where the function that declares it starts. Absent for a global and for a module's variable. */
  closureStart?: number;
  /** Where the functions that change it start. */
  changedIn: Set<number>;
}

export interface Mention {
  variable: Variable;
  offset: number;
  functionStart: number;
}

const GLOBAL_OBJECTS = ["globalThis", "window", "self", "global"];
const MUTATORS = /^(set|add|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill)$/;

function rootNameOf(node: AnyNode): string | undefined {
  if (node.type === "MemberExpression") return rootNameOf(node.object);
  return node.type === "Identifier" ? node.name : undefined;
}

function changedBy(node: AnyNode): AnyNode | undefined {
  if (node.type === "AssignmentExpression") return node.left;
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  return MUTATORS.test(lastNameOf(node.callee) ?? "") ? node.callee.object : undefined;
}

const ownersAmong = (ancestors: readonly AnyNode[]): AnyNode[] =>
  ancestors.filter(({ type }) => /Function|PropertyDefinition/.test(type));

/** The variables of each function, by name. The bundler renames those that would shadow another. */
function findDeclared(tree: AnyNode): Map<AnyNode, Map<string | undefined, Variable>> {
  const declared = new Map<AnyNode, Map<string | undefined, Variable>>();
  fullAncestor(tree, (node, _, ancestors) => {
    if (node.type !== "VariableDeclarator" || node.id.type !== "Identifier") return;
    const owner = ownersAmong(ancestors).at(-1)!;
    const closureStart = owner === tree ? undefined : owner.start;
    const variable = { name: node.id.name, closureStart, changedIn: new Set<number>() };
    const names = (declared.get(owner) ?? new Map<string | undefined, Variable>()).set(
      variable.name,
      variable,
    );
    declared.set(owner, names);
    // The bundler gives a class a second name, for use inside itself.
    const { init } = node;
    if (init && isFunctionOrClass(init) && "id" in init && init.id) names.set(init.id.name, variable);
  });
  return declared;
}

/** Each place at which a function mentions a global, or an outer variable that some inner function changes. */
export function listMentions(code: string): Mention[] {
  const tree = parseBundle(code);
  const declared = findDeclared(tree);
  const globals = new Map<string, Variable>();
  const mentions: Mention[] = [];
  fullAncestor(tree, (node, _, ancestors) => {
    const target = changedBy(node);
    const isGlobal =
      node.type === "MemberExpression" &&
      node.object.type === "Identifier" &&
      GLOBAL_OBJECTS.includes(node.object.name);
    if (!target && !isGlobal && node.type !== "Identifier") return;
    const owners = ownersAmong(ancestors);
    const owner = owners.at(-1)!;
    if (owner === tree) return;
    const name = rootNameOf(target ?? node);
    const declarer = owners.findLast((candidate) => declared.get(candidate)?.has(name));
    let variable = declarer && declarer !== owner ? declared.get(declarer)!.get(name) : undefined;
    if (isGlobal) {
      const text = code.slice(node.start, node.end);
      variable = globals.get(text) ?? { name: text, changedIn: new Set() };
      globals.set(text, variable);
    }
    // Any code in the page may change a global.
    if (target || isGlobal) variable?.changedIn.add(owner.start);
    if (variable) mentions.push({ variable, offset: (target ?? node).start, functionStart: owner.start });
  });
  return mentions.filter(({ variable }) => variable.changedIn.size > 0);
}
