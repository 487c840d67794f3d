import { type AnyNode, type Expression, parseExpressionAt } from "acorn";
import { full } from "acorn-walk";
import { messageOf, RetickError } from "../../errors.ts";
import { ABSENT, readChild } from "../../state/index.ts";
import { lastNameOf } from "../trace/syntax.ts";

/** What an expression can name, besides the fields of the state. */
export interface ExpressionScope {
  state: unknown;
  tick: number;
  input?: unknown;
  events?: readonly { type: string; data: unknown }[];
  /** The generator's state, named `$random`. */
  random?: bigint;
}

export interface CompiledExpression {
  /** Throws what the expression throws, as when it reads a field of a unit that is gone. */
  (scope: ExpressionScope): unknown;
  /** False where the tick, its input and its events are enough. */
  readonly needsState: boolean;
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

const KNOWN_WITHOUT_STATE = [
  "tick",
  "input",
  "events",
  "undefined",
  "Math",
  "Number",
  "Object",
  "Array",
  "JSON",
];

function refusal(text: string, fault: string): RetickError {
  return new RetickError(
    "bad-input",
    `The expression "${text}" ${fault}. Write JavaScript over state, input, events and tick, such as ` +
      "`units[id=42].hp < 10`.",
  );
}

function parse(text: string): Expression {
  let tree: Expression;
  try {
    tree = parseExpressionAt(text, 0, { ecmaVersion: "latest", preserveParens: true });
  } catch (error) {
    throw refusal(text, `cannot be read: ${messageOf(error)}`);
  }
  if (text.slice(tree.end).trim() === "") return tree;
  throw refusal(text, `goes on after its end, at character ${tree.end + 1}`);
}

/** The steps that only paths have: `list[id=4]`, and `get` on a collection that has lost its class. */
function pathStepOf(node: AnyNode): { kind: string; parent: AnyNode; key: AnyNode } | undefined {
  if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
    const isGet = lastNameOf(node.callee) === "get" && node.arguments.length === 1;
    return isGet ? { kind: "get", parent: node.callee.object, key: node.arguments[0] } : undefined;
  }
  if (node.type !== "MemberExpression" || node.property.type !== "AssignmentExpression") return undefined;
  const { left, right, operator } = node.property;
  const isId = operator === "=" && left.type === "Identifier" && left.name === "id";
  return isId ? { kind: "id", parent: node.object, key: right } : undefined;
}

function isWrite(node: AnyNode): boolean {
  const isDelete = node.type === "UnaryExpression" && node.operator === "delete";
  return isDelete || node.type === "AssignmentExpression" || node.type === "UpdateExpression";
}

function translate(text: string): { code: string; freeNames: string[] } {
  const edits: Edit[] = [];
  const used = new Set<string>();
  const declared = new Set<string | undefined>();
  let writeCount = 0;
  full(parse(text), (node) => {
    if (node.type === "Identifier") used.add(node.name);
    if ("params" in node) for (const parameter of node.params) declared.add(lastNameOf(parameter));
    if (isWrite(node)) writeCount++;
    const step = pathStepOf(node);
    if (!step) return;
    if (step.kind === "id") writeCount--;
    edits.push(
      { start: node.start, end: node.start, text: "retickChild(" },
      { start: step.parent.end, end: step.key.start, text: `,"${step.kind}",` },
      { start: step.key.end, end: node.end, text: ")" },
    );
  });
  if (writeCount > 0) throw refusal(text, "changes a value; to compare, use ===");
  const code = edits
    .sort((a, b) => b.start - a.start)
    .reduce((edited, edit) => edited.slice(0, edit.start) + edit.text + edited.slice(edit.end), text);
  return { code, freeNames: [...used].filter((name) => !declared.has(name)) };
}

function childOf(parent: unknown, kind: "id" | "get", key: string | number): unknown {
  const child = readChild(parent, kind === "id" ? { kind, id: key } : { kind, key });
  return child === ABSENT ? undefined : child;
}

/** A field of the state that has one of these names is still at `state.name`. */
const OWN_NAMES: Readonly<Record<string, (scope: ExpressionScope) => unknown>> = {
  retickChild: () => childOf,
  state: ({ state }) => state,
  $: ({ state }) => state,
  $random: ({ random }) => random,
  tick: ({ tick }) => tick,
  input: ({ input }) => input,
  events: ({ events }) => events ?? [],
};

function valueOfName(scope: ExpressionScope, name: string | symbol): unknown {
  if (typeof name === "symbol") return undefined;
  return Object.hasOwn(OWN_NAMES, name)
    ? OWN_NAMES[name](scope)
    : readChild(scope.state, { kind: "field", name });
}

/** Throws a RetickError with the code "bad-input" for a text that is not one expression, or that assigns. */
export function compileExpression(text: string): CompiledExpression {
  const { code, freeNames } = translate(text);
  const evaluate = new Function("retickNames", `with (retickNames) return (${code}\n);`);
  const names: ProxyHandler<ExpressionScope> = {
    has: (scope, name) => Object.hasOwn(OWN_NAMES, name) || valueOfName(scope, name) !== ABSENT,
    get: valueOfName,
  };
  const needsState = freeNames.some((name) => !KNOWN_WITHOUT_STATE.includes(name));
  const run = (scope: ExpressionScope): unknown => evaluate(new Proxy(Object.create(scope), names));
  return Object.assign(run, { needsState });
}
