// An expression is JavaScript with the steps of a path added. It is translated into plain JavaScript in which each
// free name and each member goes through a `Lookup`, which finds it and notes whether it was there.
import type { AnyNode, Identifier, MemberExpression } from "acorn";
import { fullAncestor } from "acorn-walk";
import { RetickError } from "../../errors.ts";
import { type NameUse, resolveNames } from "../../instrument/scopes.ts";
import { VARIABLES_PATH } from "../../state/paths/segments.ts";
import { isInOptionalChain, keyOf, lastNameOf, targetsOf } from "../../instrument/syntax.ts";
import { journal } from "./journal.ts";
import { JOURNAL, journalInsertions, READING_METHODS } from "./journaled-code.ts";
import {
  type ExpressionScope,
  type GameAccess,
  isKnownWithoutState,
  Lookup,
  type NameRead,
} from "./lookup.ts";
import { parseExpression } from "./parse-expression.ts";

export interface CompiledExpression {
  /** Throws what the expression throws, as when it reads a field of a unit that is gone. */
  (scope: ExpressionScope): unknown;
  /** False where the tick, its input and its events are enough, unless the state has fields of those names. */
  readonly needsState: boolean;
}

const LOOKUP = "retickLookup";
/** These read members, or call `toString` or an iterator, with no `Lookup` to see it. */
const UNSEEN_READS = ["ObjectPattern", "ArrayPattern", "SpreadElement", "ForOfStatement", "TemplateLiteral"];
const CONVERTERS = ["String", "stringify", "from", "join", "values", "entries"];
const PRESENCE_TESTS = ["in", "instanceof"];

function refusal(text: string, fault: string): RetickError {
  return new RetickError(
    "bad-input",
    `The expression "${text}" ${fault}. Write a JavaScript expression that uses state, input, events or tick, such as ` +
      "`units[id=42].hp < 10`.",
  );
}

/** The name of a member that only the heap may have: "#hp", "Symbol(key)", or a function's "$vars". */
function hiddenNameOf(node: MemberExpression): string | undefined {
  if (node.property.type === "PrivateIdentifier") return `#${node.property.name}`;
  const name = lastNameOf(node);
  return name === VARIABLES_PATH || name?.startsWith("#") || name?.startsWith("Symbol(") ? name : undefined;
}

/** Whether `parent` compares or calculates with its operand, and does not only ask whether there is one. */
function needsValue(parent: AnyNode | undefined): boolean {
  if (parent?.type !== "BinaryExpression" || PRESENCE_TESTS.includes(parent.operator)) return false;
  const isNothing = (side: AnyNode): boolean =>
    side.type === "Literal" ? side.value === null : side.type === "Identifier" && side.name === "undefined";
  return !isNothing(parent.left) && !isNothing(parent.right);
}

/** Whether `parent` has a meaning for an operand that is not there. */
function isTestedBy(parent: AnyNode | undefined, operand: AnyNode): boolean {
  switch (parent?.type) {
    case "UnaryExpression":
      return parent.operator === "!";
    case "LogicalExpression":
      return true;
    case "ConditionalExpression":
      return parent.test === operand;
    case "MemberExpression":
      return parent.optional && parent.object === operand;
    case "BinaryExpression":
      return !needsValue(parent) && !PRESENCE_TESTS.includes(parent.operator);
    default:
      return false;
  }
}

export class ParsedExpression {
  readonly freeNames = new Set<string>();
  /** The names of all that it reads from any object. */
  readonly memberNames = new Set<string>();
  readonly reads: NameRead[] = [];
  /** Whether it reads a member whose name is known only when it runs. */
  hasComputedMember = false;
  /** Whether it may reach a getter or a method other than by naming a member. */
  hasUnseenReads = false;
  /** Whether it calls something that is not known to only read. */
  mayWrite = false;
  /** A name that the last run tested and the state lacked. */
  missedName: string | undefined;
  private readonly text: string;
  private readonly uses: Map<Identifier, NameUse>;
  /** The translated parts that no larger part has taken in yet. */
  private edits: { start: number; end: number; code: string }[] = [];
  private readonly evaluate: (lookup: Lookup) => unknown;

  /** Throws a RetickError with the code "bad-input" for a text that is not one expression, or that assigns. */
  constructor(text: string) {
    const tree = parseExpression(text, (fault) => refusal(text, fault));
    this.text = text;
    this.uses = resolveNames(tree);
    fullAncestor(tree, (node, _, ancestors) => {
      const [parent, grandparent] = [ancestors.at(-2), ancestors.at(-3)];
      const isIdStep = (step?: AnyNode, outer?: AnyNode): boolean =>
        this.idStepOf(outer) !== undefined && outer?.type === "MemberExpression" && outer.property === step;
      if (isIdStep(node, parent)) return;
      if (isIdStep(parent, grandparent) && node !== this.idStepOf(grandparent)?.id) return;
      this.inspect(node);
      const code = this.translate(node, parent);
      if (code !== undefined) this.edits.push({ start: node.start, end: node.end, code });
    });
    const code = `function (${LOOKUP}) { return (${this.codeOf(tree)}\n); }`;
    this.evaluate = new Function(JOURNAL, `return ${journalInsertions(code).applyTo(code)}`)(journal);
  }

  run(scope: ExpressionScope, game?: GameAccess): unknown {
    const lookup = new Lookup(scope, this.reads, game);
    const value = this.evaluate(lookup);
    this.missedName = lookup.missedName;
    return value;
  }

  private isFree(node: AnyNode): node is Identifier {
    return this.uses.has(node as Identifier) && !this.uses.get(node as Identifier)!.binding;
  }

  /** The parts of `list[uid=4]`. An assignment to a variable of the expression's own stays one. */
  private idStepOf(node: AnyNode | undefined): { key: string; id: AnyNode } | undefined {
    if (node?.type !== "MemberExpression" || node.property.type !== "AssignmentExpression") return undefined;
    const { left, right, operator } = node.property;
    if (operator !== "=" || left.type !== "Identifier") return undefined;
    return left.name === "id" || !this.uses.get(left)?.binding ? { key: left.name, id: right } : undefined;
  }

  private inspect(node: AnyNode): void {
    if (targetsOf(node).some((target) => target.type !== "Identifier" || this.isFree(target)))
      throw refusal(this.text, "changes a value; to compare, use ===");
    const names =
      node.type === "ObjectPattern"
        ? node.properties.flatMap((property) => (property.type === "Property" ? [keyOf(property)] : []))
        : node.type === "MemberExpression"
          ? [this.idStepOf(node)?.key ?? hiddenNameOf(node) ?? lastNameOf(node)]
          : [];
    for (const name of names) {
      if (name === undefined) this.hasComputedMember = true;
      else this.memberNames.add(name);
    }
    if (node.type === "BinaryExpression" && node.left.type === "PrivateIdentifier")
      throw refusal(this.text, `tests for a private field; write object.#${node.left.name} !== undefined`);
    if (UNSEEN_READS.includes(node.type)) this.hasUnseenReads = true;
    if (node.type === "TaggedTemplateExpression") this.mayWrite = true;
    // These may be called without a call in sight, as in `map(Object.freeze)`.
    if (node.type === "MemberExpression" && ["Object", "Reflect"].includes(lastNameOf(node.object) ?? ""))
      this.mayWrite ||= !READING_METHODS.has(lastNameOf(node) ?? "");
    if (node.type !== "CallExpression") return;
    const { callee } = node;
    const isReader =
      callee.type === "MemberExpression"
        ? READING_METHODS.has(lastNameOf(callee) ?? "") || lastNameOf(callee.object) === "Math"
        : this.isFree(callee) && isKnownWithoutState(callee.name);
    if (!isReader) this.mayWrite = true;
    if (CONVERTERS.includes(lastNameOf(callee) ?? "")) this.hasUnseenReads = true;
  }

  /** The code for a node whose parts have been translated, or undefined if it stands as it is. */
  private translate(node: AnyNode, parent: AnyNode | undefined): string | undefined {
    if (this.isFree(node)) {
      const { name } = node as Identifier;
      this.freeNames.add(name);
      const member = parent?.type === "MemberExpression" && parent.object === node && lastNameOf(parent);
      if (name === "state" && member) return `(${LOOKUP}.stateFor(${JSON.stringify(member)}))`;
      const isTypeof = parent?.type === "UnaryExpression" && parent.operator === "typeof";
      const read = { name, needsValue: !isTypeof, isTested: isTestedBy(parent, node) };
      return `(${LOOKUP}.holderOf(${this.reads.push(read) - 1}).${name})`;
    }
    return this.translateCompound(node, parent);
  }

  private translateCompound(node: AnyNode, parent: AnyNode | undefined): string | undefined {
    if (node.type === "Property" && node.shorthand && this.isFree(node.value))
      return `${node.value.name}: ${this.codeOf(node)}`;
    const isGet = (call: AnyNode | undefined): boolean =>
      call?.type === "CallExpression" &&
      call.callee.type === "MemberExpression" &&
      lastNameOf(call.callee) === "get" &&
      call.arguments.length === 1;
    if (node.type === "CallExpression" && node.callee.type === "MemberExpression" && isGet(node))
      return `${LOOKUP}.get(${this.codeOf(node.callee.object)},${this.codeOf(node.arguments[0])})`;
    if (node.type !== "MemberExpression") return undefined;
    const isCalled = parent?.type === "CallExpression" && parent.callee === node;
    return node.object.type === "Super" || (isCalled && isGet(parent))
      ? undefined
      : this.translateMember(node, parent);
  }

  private translateMember(node: MemberExpression, parent: AnyNode | undefined): string {
    const { object, property } = node;
    const step = this.idStepOf(node);
    if (step)
      return `${LOOKUP}.id(${this.codeOf(object)},${this.codeOf(step.id)},${JSON.stringify(step.key)})`;
    // A call around the first part of an optional chain ends it, so each later step is made optional.
    const isOptional = isInOptionalChain(node);
    const hiddenName = hiddenNameOf(node);
    const isIndex = property.type === "Literal" && typeof property.value === "number";
    const name = isIndex ? undefined : (hiddenName ?? lastNameOf(node));
    const index =
      name !== undefined &&
      this.reads.push({ name, needsValue: needsValue(parent) && (node.optional || !isOptional) }) - 1;
    const method = index === false ? "indexed" : hiddenName ? "hiddenHolder" : "parent";
    const holder = `(${LOOKUP}.${method}(${this.codeOf(object)},${index === false ? "" : `${index},`}${isOptional}))`;
    return `${holder}${isOptional ? "?." : ""}[${name === undefined ? this.codeOf(property) : JSON.stringify(name)}]`;
  }

  /** The code of a range, which takes in the edits within it. */
  private codeOf({ start, end }: { start: number; end: number }): string {
    const inside = this.edits.filter((edit) => edit.start >= start && edit.end <= end);
    this.edits = this.edits.filter((edit) => !inside.includes(edit));
    return inside
      .sort((a, b) => b.start - a.start)
      .reduce(
        (code, edit) => code.slice(0, edit.start - start) + edit.code + code.slice(edit.end - start),
        this.text.slice(start, end),
      );
  }
}

/**
 * Gives a function that evaluates an expression on the very state that it is given. Throws a RetickError with the
 * code "bad-input" for a text that is not one expression, or that assigns.
 */
export function compileExpression(text: string): CompiledExpression {
  const expression = new ParsedExpression(text);
  const needsState = ![...expression.freeNames].every(isKnownWithoutState);
  return Object.assign((scope: ExpressionScope) => expression.run(scope), { needsState });
}
