import type { TSESTree } from "@typescript-eslint/utils";
import { checkedTypeNameOf } from "../checked-types.ts";
import { defineRule, READ_ONLY_PHASES } from "../define-rule.ts";
import { coreNameOf, outsideNameOf, outsideUsesOf } from "../outside-names.ts";
import { methodNameOf, resolve, unwrap, type Node, type Source } from "../syntax.ts";
import { kindOf, kindOfAnnotation } from "../value-kinds.ts";

// prettier-ignore
const REPLACEMENTS: Readonly<Record<string, string>> = {
  "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "**": "pow", "++": "add", "--": "sub",
  "<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "==": "eq", "===": "eq", "!=": "ne", "!==": "ne",
};
const UNARY_REPLACEMENTS: Readonly<Record<string, string>> = { "-": "neg", "+": "toNumber", "~": "toRaw" };
const KEYED_COLLECTIONS = /^(Readonly)?(Map|Set)$/;
const KEYED_METHODS = ["get", "set", "has", "add", "delete"];
const SEARCHES = ["includes", "indexOf", "lastIndexOf"];

/** Comparing with null, or joining to text, is not arithmetic. */
function isNoNumber(source: Source, node: Node): boolean {
  if (node.type === "Literal") return node.value === null || typeof node.value === "string";
  return node.type === "TemplateLiteral" || outsideNameOf(source, node) === "undefined";
}

/** Without types, a receiver counts as a Map or Set unless it is seen to be something else. */
function isNativeCollection(source: Source, receiver: Node, method: string): boolean {
  const checked = checkedTypeNameOf(source, receiver);
  if (checked !== undefined) return KEYED_COLLECTIONS.test(checked);
  const value = resolve(source, receiver);
  if (value.type === "NewExpression")
    return KEYED_COLLECTIONS.test(outsideNameOf(source, value.callee) ?? "");
  const names = outsideUsesOf(source).map(({ name }) => name);
  if (outsideNameOf(source, receiver) !== undefined || names.some((name) => /\.Sorted(Map|Set)/.test(name)))
    return false;
  return names.includes("Set") || (method !== "add" && names.includes("Map"));
}

export const noFixedOperators = defineRule({
  description: "Forbid operators on a Fixed, which is an object beyond 2^21",
  messages: {
    operator:
      "An operator does not round or wrap as Fixed does, and fails on values beyond 2^21, which are objects. Use Fixed.{{name}}.",
  },
  exempt: [],
  check({ source, report }) {
    const isFixed = (node: Node): boolean => kindOf(source, node) === "fixed";
    const checkOperation = (node: TSESTree.BinaryExpression | TSESTree.AssignmentExpression): void => {
      const operands = [node.left, node.right];
      if (!operands.some(isFixed) || operands.some((operand) => isNoNumber(source, operand))) return;
      const operator = node.type === "AssignmentExpression" ? node.operator.slice(0, -1) : node.operator;
      if (["", "&&", "||", "??", "in", "instanceof"].includes(operator)) return;
      report(node, "operator", REPLACEMENTS[operator] ?? "toRaw");
    };
    return {
      BinaryExpression: checkOperation,
      AssignmentExpression: checkOperation,
      UpdateExpression(node) {
        if (isFixed(node.argument)) report(node, "operator", REPLACEMENTS[node.operator]);
      },
      UnaryExpression(node) {
        const replacement = UNARY_REPLACEMENTS[node.operator];
        if (replacement && isFixed(node.argument)) report(node, "operator", replacement);
      },
      SwitchStatement({ discriminant }) {
        if (isFixed(discriminant)) report(discriminant, "operator", "eq");
      },
    };
  },
});

export const noFixedKey = defineRule({
  description: "Forbid a Fixed as the key of a Map or Set, where equal values beyond 2^21 are different keys",
  messages: {
    key: "A Fixed beyond 2^21 is an object, so two equal ones are different keys. Use Fixed.toRaw(value) as the key, or a SortedMap or SortedSet.",
    search:
      "{{name}} does not find a Fixed beyond 2^21, which is an object. Use some or findIndex with Fixed.eq.",
  },
  exempt: [],
  check({ source, report }) {
    const isFixed = (node: Node | null | undefined): node is Node =>
      !!node && kindOf(source, node) === "fixed";
    const checkTypeArguments = (name: Node, [key]: TSESTree.TypeNode[] = []): void => {
      const isKeyed = KEYED_COLLECTIONS.test(outsideNameOf(source, name) ?? "");
      if (isKeyed && kindOfAnnotation(source, key) === "fixed") report(key, "key");
    };
    return {
      TSTypeReference: (node) => checkTypeArguments(node.typeName, node.typeArguments?.params),
      NewExpression({ callee, typeArguments, arguments: [entries] }) {
        checkTypeArguments(callee, typeArguments?.params);
        if (
          entries?.type !== "ArrayExpression" ||
          !KEYED_COLLECTIONS.test(outsideNameOf(source, callee) ?? "")
        )
          return;
        const keys = entries.elements.map((entry) =>
          entry?.type === "ArrayExpression" ? entry.elements[0] : entry,
        );
        for (const key of keys) if (isFixed(key)) report(key, "key");
      },
      CallExpression(node) {
        const callee = unwrap(node.callee);
        const method = methodNameOf(node) ?? "";
        const [key] = node.arguments;
        const isLookUp = KEYED_METHODS.includes(method) || SEARCHES.includes(method);
        if (callee.type !== "MemberExpression" || !isLookUp || !isFixed(key)) return;
        if (SEARCHES.includes(method)) report(key, "search", method);
        else if (isNativeCollection(source, callee.object, method)) report(key, "key");
      },
    };
  },
});

export const noFixedConversion = defineRule({
  description: "Forbid conversion between floats and Fixed inside a step",
  messages: {
    conversion:
      "{{name}} mixes floats into a fixed-point step. Use Fixed.fromInt, Fixed.toInt or Fixed.parse, or convert once in init or in draw.",
  },
  exempt: [...READ_ONLY_PHASES, "module", "setup", "init", "async init", "save", "load", "inspect"],
  check({ source, report }) {
    for (const { node } of outsideUsesOf(source)) {
      const name = coreNameOf(source, node) ?? "";
      if (/^(Fixed|Vec[23]|Quat)\.(from|to)Numbers?$/.test(name)) report(node, "conversion", name);
    }
    return {
      CallExpression(node) {
        const name = outsideNameOf(source, node.callee) ?? "";
        const takesFloats = /^(Number|parseFloat|Math\.\w+|<retick>\.portableMath\.\w+)$/.test(name);
        if (takesFloats && node.arguments.some((value) => kindOf(source, value) === "fixed")) {
          report(node, "conversion", name.replace("<retick>.", ""));
        }
      },
    };
  },
});
