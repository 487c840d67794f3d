// A site is a place in a bundle before which a probe can stand: a statement, the start of a block or a function, or
// an operand that a minifier or a line break may have put on a line of its own. A probe is an expression, and goes in
// without changing what the code does:
//
//     if (hit) hp -= damage(a, b);
//     probe; if (hit) {probe; hp -= damage((probe, a), (probe, b));}
import type { AnyNode } from "acorn";
import { base } from "acorn-walk";
import { Insertions } from "./insertions.ts";

export interface Site {
  /**
   * A "statement" is one of a list, and a "body" stands alone, as after `else`. An "entry" is the inside of a block
   * or of a function. A "definition" is a statement that only assigns a function.
   */
  kind: "statement" | "definition" | "body" | "entry" | "operand";
  /** Where the probe goes. */
  start: number;
  end: number;
  /** The offset whose source line is the site's. */
  anchor: number;
  /** Where the first part of a statement that runs begins. */
  firstPart?: number;
  /** Whether it runs before any function is called, as the modules load. */
  isTopLevel: boolean;
  /** Whether it is all or the start of a function's body, or of a block that has variables of its own. */
  opensScope: boolean;
  /** The private members that can be named there, each with the offset of its declaration. */
  privateNames: readonly { name: string; start: number }[];
}

interface Surroundings {
  parent: AnyNode;
  functionDepth: number;
  privateNames: Site["privateNames"];
}

type Visit = (node: AnyNode, around: Surroundings, as?: string) => void;

const isFunction = (node: AnyNode | null | undefined): boolean => node?.type.includes("Function") === true;
const NO_SITES = ["FunctionDeclaration", "EmptyStatement"];
const LISTS = ["BlockStatement", "StaticBlock", "SwitchCase", "SwitchStatement"];
const SCOPE_OWNERS = ["ForStatement", "ForInStatement", "ForOfStatement", "CatchClause"];

function isOperand(node: AnyNode, parent: AnyNode): boolean {
  // Wrapped, a function or a class would lose the name that it takes from its place.
  if (isFunction(node) || node.type === "ClassExpression" || node.type === "SpreadElement") return false;
  switch (parent.type) {
    case "CallExpression":
    case "NewExpression":
      return parent.callee !== node;
    case "SequenceExpression":
      return parent.expressions[0] !== node;
    case "ConditionalExpression":
      return parent.test !== node;
    case "LogicalExpression":
    case "BinaryExpression":
    case "AssignmentExpression":
      return parent.right === node;
    case "Property":
    case "PropertyDefinition":
      return parent.value === node && !("shorthand" in parent && parent.shorthand);
    case "ArrayExpression":
    case "SpreadElement":
    case "VariableDeclarator":
    case "ArrowFunctionExpression":
    case "ReturnStatement":
    case "IfStatement":
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return true;
    default:
      return false;
  }
}

function isDefinition(node: AnyNode): boolean {
  const expression = node.type === "ExpressionStatement" ? node.expression : undefined;
  return expression?.type === "AssignmentExpression" && isFunction(expression.right);
}

function firstPartOf(node: AnyNode): AnyNode | null | undefined {
  if (node.type === "ForStatement") return node.init;
  if (node.type === "IfStatement") return node.test;
  return node.type === "ReturnStatement" || node.type === "ThrowStatement" ? node.argument : undefined;
}

function siteOf(
  node: AnyNode,
  as: string,
  { parent, functionDepth, privateNames }: Surroundings,
): Site | undefined {
  const { start, end } = node;
  const site = (kind: Site["kind"], from = start, to = end, anchor = start): Site => ({
    kind,
    start: from,
    end: to,
    anchor,
    firstPart: firstPartOf(node)?.start,
    isTopLevel: functionDepth <= 1,
    opensScope: isFunction(parent) || (kind !== "operand" && SCOPE_OWNERS.includes(parent.type)),
    privateNames,
  });
  if (as === "Expression") return isOperand(node, parent) ? site("operand") : undefined;
  if (node.type === "BlockStatement") {
    const inside = node.body.find((statement) => !("directive" in statement))?.start ?? end - 1;
    return site("entry", inside, inside, isFunction(parent) ? parent.start : start);
  }
  // `continue label` needs the label right before its loop.
  if (NO_SITES.includes(node.type) || "directive" in node || parent.type === "LabeledStatement")
    return undefined;
  return site(!LISTS.includes(parent.type) ? "body" : isDefinition(node) ? "definition" : "statement");
}

function privateNamesOf(node: AnyNode): Site["privateNames"] {
  if (node.type !== "ClassBody") return [];
  return node.body.flatMap((member) =>
    "key" in member && member.key.type === "PrivateIdentifier" ? [member.key] : [],
  );
}

/** All sites of a bundle, each before those inside it. */
export function findSites(bundle: AnyNode): Site[] {
  const sites: Site[] = [];
  const walkers = base as Record<string, (node: AnyNode, around: Surroundings, visit: Visit) => void>;
  // The walker visits a node first as what its place calls for, such as an "Expression", and then as its own type.
  const visit: Visit = (node, around, as) => {
    const site = as === "Statement" || as === "Expression" ? siteOf(node, as, around) : undefined;
    if (site) sites.push(site);
    if (as) return walkers[as](node, around, visit);
    const declared = privateNamesOf(node);
    const inside = {
      parent: node,
      functionDepth: around.functionDepth + Number(isFunction(node) || node.type === "PropertyDefinition"),
      privateNames: declared.length > 0 ? [...declared, ...around.privateNames] : around.privateNames,
    };
    walkers[node.type](node, inside, visit);
  };
  visit(bundle, { parent: bundle, functionDepth: 0, privateNames: [] });
  return sites.sort((a, b) => a.start - b.start);
}

/** `sites` are in the order of `findSites`. A probe may hold commas. */
export function insertProbes<Probed extends Site>(
  sites: readonly Probed[],
  probeOf: (site: Probed, index: number) => string,
): Insertions {
  const insertions = new Insertions();
  const open: Site[] = [];
  const closeUpTo = (offset: number): void => {
    while (open.length > 0 && open.at(-1)!.end <= offset) {
      const { kind, end } = open.pop()!;
      insertions.add(end, kind === "body" ? "}" : ")");
    }
  };
  sites.forEach((site, index) => {
    const { kind, start } = site;
    const probe = probeOf(site, index);
    closeUpTo(start);
    insertions.add(start, kind === "operand" ? `(${probe},` : `${kind === "body" ? "{" : ";"}${probe};`);
    if (kind === "operand" || kind === "body") open.push(site);
  });
  closeUpTo(Infinity);
  return insertions;
}
