// An expression at a line is plain JavaScript, so that it gives what a `console.log` there would print. It is compiled
// apart from the game, as a function of the variables that it names. Two things are translated: `list[id=4]`, which
// means what it does in a path, and private members, which only code inside their class can read.
import type { AnyNode, Expression } from "acorn";
import { full } from "acorn-walk";
import { messageOf, RetickError } from "../../errors.ts";
import { resolveNames } from "../../instrument/scopes.ts";
import { elementWithId } from "../query/lookup.ts";
import { parseExpression } from "../query/parse-expression.ts";

const HELPERS = "retickHelpers";

/** Reads a private member, which is named with its `#`. */
export type ReadPrivate = (object: unknown, name: string) => unknown;

function helpersOf(readPrivate: ReadPrivate): object {
  return {
    element: elementWithId,
    member(object: unknown, name: string, isOptional: boolean) {
      if (isOptional && (object === undefined || object === null)) return undefined;
      const member = readPrivate(object, name);
      return typeof member === "function" ? member.bind(object) : member;
    },
  };
}

export class LineExpression {
  readonly tree: Expression;
  /** The variables that it names, `this` among them. */
  readonly names: string[];
  readonly privateNames = new Set<string>();
  /** The `id=4` of each `list[id=4]`, which assigns nothing. */
  readonly idSteps = new Set<AnyNode>();
  private readonly text: string;
  private readonly compiled: (...values: unknown[]) => unknown;

  /** Throws a RetickError with the code "bad-input" for a text that is not one expression. */
  constructor(text: string) {
    this.text = text;
    this.tree = parseExpression(text, (fault) => this.refusal(fault));
    const edits: { start: number; end: number; code: string }[] = [];
    const uses = resolveNames(this.tree);
    const names = new Set<string>();
    full(this.tree, (node) => {
      if (node.type === "ThisExpression") names.add("this");
      if (node.type !== "MemberExpression") return;
      const { object, property, start, end, optional } = node;
      if (
        property.type === "AssignmentExpression" &&
        property.operator === "=" &&
        property.left.type === "Identifier"
      ) {
        const { left: key, right: id } = property;
        this.idSteps.add(property);
        uses.delete(key);
        edits.unshift({ start, end: start, code: `${HELPERS}.element(` });
        edits.push(
          { start: object.end, end: id.start, code: "," },
          { start: id.end, end, code: `,"${key.name}")` },
        );
      } else if (property.type === "PrivateIdentifier") {
        this.privateNames.add(`#${property.name}`);
        edits.unshift({ start, end: start, code: `${HELPERS}.member(` });
        edits.push({ start: object.end, end, code: `,"#${property.name}",${optional})` });
      }
    });
    for (const [{ name }, { binding }] of uses) if (!binding) names.add(name);
    this.names = [...names].sort((a, b) => Number(a === "this") - Number(b === "this"));
    this.compiled = this.compile(
      edits
        .sort((a, b) => a.start - b.start)
        .reduceRight(
          (code, edit) => code.slice(0, edit.start) + edit.code + code.slice(edit.end),
          text.slice(0, this.tree.end),
        ),
    );
  }

  /** Gives the function that evaluates it on the values of `names`. */
  evaluator(readPrivate: ReadPrivate): (values: unknown[]) => unknown {
    const helpers = helpersOf(readPrivate);
    const usesThis = this.names.at(-1) === "this";
    return (values) => this.compiled.call(usesThis ? values.at(-1) : undefined, helpers, ...values);
  }

  private compile(code: string): LineExpression["compiled"] {
    const parameters = [HELPERS, ...this.names.filter((name) => name !== "this")];
    try {
      // Only the inner function is strict, since a strict one can have no parameter named `arguments`.
      return new Function(
        parameters.join(),
        `return (() => { "use strict"; return (${code}\n); })();`,
      ) as never;
    } catch (error) {
      throw this.refusal(`cannot be run: ${messageOf(error)}`);
    }
  }

  private refusal(fault: string): RetickError {
    const advice =
      "Write a JavaScript expression without types that uses the line's variables, such as `[unit.id, unit.hp]`.";
    return new RetickError("bad-input", `The expression "${this.text}" ${fault}. ${advice}`);
  }
}
