import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import type { Reproduction } from "../reproduce.ts";
import { isLibraryFrame } from "../source-line.ts";
import { parseBundle } from "./instrument.ts";
import type { Activation } from "./site.ts";
import { lastNameOf } from "./syntax.ts";
import { traceTick } from "./trace-tick.ts";
import { tracedCodeOf } from "./traced-code.ts";

/** A global, or a module's variable that some function changes. No snapshot holds either. */
export interface OuterVariable {
  name: string;
  source: StackFrame;
}

interface Mention {
  name: string;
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

/** The bundler gives every module's variable a name that nothing inside a function shadows. */
function listMentions(code: string): Mention[] {
  const tree = parseBundle(code);
  const moduleNames = new Set(
    tree.body.body.flatMap((statement) =>
      statement.type === "VariableDeclaration" ? statement.declarations.map(({ id }) => lastNameOf(id)) : [],
    ),
  );
  const changed = new Set<string | undefined>();
  const mentions: Mention[] = [];
  fullAncestor(tree, (node, _, ancestors) => {
    const target = changedBy(node);
    const isGlobal =
      node.type === "MemberExpression" && GLOBAL_OBJECTS.includes(rootNameOf(node.object) ?? "");
    const name = isGlobal
      ? code.slice(node.start, node.end)
      : node.type === "Identifier"
        ? node.name
        : undefined;
    const owner =
      (target ?? name)
        ? ancestors.findLast(({ type }) => /Function|PropertyDefinition/.test(type))
        : undefined;
    if (!owner || owner === tree) return;
    if (target) changed.add(rootNameOf(target));
    if (isGlobal && node.object.type === "Identifier") changed.add(name);
    if (name && (isGlobal || moduleNames.has(name)))
      mentions.push({ name, offset: node.start, functionStart: owner.start });
  });
  return mentions.filter(({ name }) => changed.has(name));
}

/** The outer variables that the user's functions which run in a tick mention: where to look for hidden state. */
export async function findOuterVariables(
  reproduction: Reproduction,
  work: WorkOptions,
): Promise<OuterVariable[]> {
  const { bundle } = reproduction.code;
  if (!bundle) return [];
  const code = tracedCodeOf(bundle, "variables");
  const ran = new Set<number | undefined>();
  const finished = ({ site }: Activation): void => void ran.add(site.scope.start);
  if (!(await traceTick(reproduction, code, () => ({ finished }), work))) return [];
  const found = new Map<string, OuterVariable>();
  for (const { name, offset, functionStart } of listMentions(bundle.code)) {
    const source = ran.has(functionStart) && !found.has(name) ? code.frameAt(offset) : undefined;
    if (source && !isLibraryFrame(source)) found.set(name, { name, source });
  }
  return [...found.values()];
}
