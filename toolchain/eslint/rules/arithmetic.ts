import type { TSESTree } from "@typescript-eslint/utils";
import { defineRule, READ_ONLY_PHASES } from "../define-rule.ts";
import { coreNameOf, outsideNameOf } from "../outside-names.ts";
import { declaresPortable } from "../phases.ts";
import { keyOf, resolve, withWrappers, type Node, type Source } from "../syntax.ts";
import { kindOf } from "../value-kinds.ts";

type Operation = TSESTree.BinaryExpression | TSESTree.AssignmentExpression;

const APPROXIMATE = /Math\.(a?(sin|cos|tan)h?|atan2|cbrt|exp|expm1|hypot|log|log1p|log10|log2|pow)/;
const FLOAT_SOURCES =
  /Math\.(sqrt|fround|f16round|[A-Z][A-Z\d_]*)|(Number\.)?parseFloat|Number\.EPSILON|Float\d+Array/;
const ROUNDS = /^Math\.(floor|ceil|round|trunc)$/;
const TRUNCATING_OPERATORS = ["|", ">>", ">>>", "~"];

function isOnBigInts(source: Source, { left, right }: Operation): boolean {
  return kindOf(source, left) === "bigint" || kindOf(source, right) === "bigint";
}

/** `2 ** 32` is how a constant is spelled, and every engine gets it exactly. */
function isPowerOfTwo({ left, right }: Operation): boolean {
  return (
    left.type === "Literal" && left.value === 2 && right.type === "Literal" && Number.isInteger(right.value)
  );
}

function isRoundedAtOnce(source: Source, node: Node): boolean {
  const { parent } = withWrappers(node);
  if (parent?.type === "CallExpression") return ROUNDS.test(outsideNameOf(source, parent.callee) ?? "");
  return (
    parent !== undefined && "operator" in parent && TRUNCATING_OPERATORS.includes(String(parent.operator))
  );
}

function isConvertedAtOnce(source: Source, node: Node): boolean {
  const { parent } = withWrappers(node);
  if (parent?.type === "UnaryExpression") return isConvertedAtOnce(source, parent);
  return parent?.type === "CallExpression" && /\.fromNumbers?$/.test(coreNameOf(source, parent.callee) ?? "");
}

export const noApproximateMath = defineRule({
  description: "Forbid Math functions whose last bits differ between JavaScript engines",
  messages: {
    call: "{{name}} gives slightly different results on different engines. Use the same function of portableMath, or Fixed.",
    power:
      "`**` gives slightly different results on different engines. Multiply, or use portableMath.pow or Fixed.pow.",
  },
  exempt: READ_ONLY_PHASES,
  check({ source, report, ban }) {
    if (!declaresPortable(source)) ban(APPROXIMATE, "call");
    return {
      "[operator='**'], [operator='**=']"(node: Operation) {
        if (!isOnBigInts(source, node) && !isPowerOfTwo(node)) report(node, "power");
      },
    };
  },
});

/** Whole numbers are exact, so the rule looks for the places where a fraction can come in. */
export const noFloatArithmetic = defineRule({
  description: "Forbid floating-point arithmetic, for games that keep to integers and Fixed",
  messages: {
    literal: '{{name}} is a float. Use Fixed.parse("{{name}}").',
    division: "Division gives a float. Use Fixed.div, or Math.floor(a / b) for whole numbers.",
    source: "{{name}} introduces floats. Use Fixed, with its own constants and functions.",
    operand: "This is arithmetic on a float. Use Fixed.add, Fixed.sub and Fixed.mul.",
  },
  exempt: READ_ONLY_PHASES,
  check({ source, report, ban }) {
    const isFraction = (node: Node): boolean =>
      node.type === "Literal" && typeof node.value === "number" && !Number.isInteger(node.value);
    const namesFraction = (node: Node): boolean => !isFraction(node) && isFraction(resolve(source, node));
    ban(FLOAT_SOURCES, "source");
    ban(/<retick>\.portableMath/, "source");
    return {
      Literal(node) {
        if (isFraction(node) && !isConvertedAtOnce(source, node)) report(node, "literal", node.raw);
      },
      MemberExpression(node) {
        if (keyOf(node) === "nextFloat") report(node, "source", "nextFloat");
      },
      "[operator='/'], [operator='/=']"(node: Operation) {
        if (!isOnBigInts(source, node) && !isRoundedAtOnce(source, node)) report(node, "division");
      },
      "[left][operator=/^[-+*%]=?$/]"(node: Operation) {
        if (namesFraction(node.left) || namesFraction(node.right)) report(node, "operand");
      },
    };
  },
});
