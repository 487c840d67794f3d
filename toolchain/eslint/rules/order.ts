import { defineRule } from "../define-rule.ts";
import {
  descendants,
  isFunction,
  keyOf,
  methodNameOf,
  resolve,
  returnedValues,
  type Node,
  type Source,
} from "../syntax.ts";
import { kindOf, returnsBoolean } from "../value-kinds.ts";

const LOCALE_METHODS = /^(localeCompare|toLocale(Date|Time)?String|toLocale(Lower|Upper)Case)$/;
const UNIQUE_FIELD = /^(id|key|name|index|entity)$|(Id|Key|Index)$/;

function signOf(node: Node): number | undefined {
  if (node.type === "Literal" && typeof node.value === "number") return Math.sign(node.value);
  return node.type === "UnaryExpression" && node.operator === "-" && signOf(node.argument) === 1
    ? -1
    : undefined;
}

function branchesOf(node: Node): Node[] {
  return node.type === "ConditionalExpression"
    ? [node.consequent, node.alternate].flatMap(branchesOf)
    : [node];
}

/** `a > b ? 1 : 0` is a boolean by another spelling: it never says "before". */
function givesBoolean(source: Source, comparator: Node): boolean {
  const fn = resolve(source, comparator);
  if (!isFunction(fn)) return returnsBoolean(source, comparator);
  const results = returnedValues(source, fn).flatMap(branchesOf);
  const signs = new Set(results.map(signOf));
  const isOneSided = signs.size === 2 && signs.has(0) && !signs.has(undefined);
  return isOneSided || results.some((result) => kindOf(source, result) === "boolean");
}

/** `a.hp > b.hp ? 1 : -1` puts each of two equals first. That is harmless on whole values and on unique keys. */
function neverTies(source: Source, comparator: Node): boolean {
  const fn = resolve(source, comparator);
  if (!isFunction(fn)) return false;
  const signs = returnedValues(source, fn).flatMap(branchesOf).map(signOf);
  const fields = [...descendants(source, fn.body)]
    .filter((node) => node.type === "MemberExpression")
    .map(keyOf);
  const mayBeUnique =
    fields.length === 0 || fields.some((field) => field === undefined || UNIQUE_FIELD.test(field));
  return !mayBeUnique && signs.length > 1 && signs.every((sign) => sign === 1 || sign === -1);
}

export const noUnorderedIteration = defineRule({
  description: "Forbid for…in and weak references, whose order or contents a run does not control",
  messages: {
    forIn:
      "for…in visits inherited keys too, and integer keys first. Loop over a Map, a SortedMap or sorted Object.keys.",
    collector: "{{name}} depends on when the garbage collector runs. Hold an id or an Entity instead.",
    weak: "A {{name}} cannot be listed, saved or hashed. Use a Map or a Set.",
  },
  exempt: ["draw"],
  check({ report, ban }) {
    ban(/WeakRef|FinalizationRegistry/, "collector");
    ban(/WeakMap|WeakSet/, "weak");
    return { ForInStatement: (node) => report(node, "forIn") };
  },
});

export const noUnstableSort = defineRule({
  description: "Forbid comparisons whose outcome depends on the engine or the user's locale",
  messages: {
    locale:
      "{{name}} depends on the user's locale. Order text with compareKeys or sortBy, and format it in draw.",
    noTies:
      "A comparator that never returns 0 orders equal items differently on each engine. Break ties by id, or use sortBy.",
    boolean:
      "A comparator that returns a boolean sorts differently on each engine. Return a - b or compareKeys(a, b), or use sortBy.",
  },
  exempt: ["draw"],
  check({ source, report, ban }) {
    ban(/Intl/, "locale");
    return {
      MemberExpression(node) {
        const name = keyOf(node) ?? "";
        if (LOCALE_METHODS.test(name)) report(node, "locale", name);
      },
      CallExpression(node) {
        const [comparator] = node.arguments;
        const isSort = ["sort", "toSorted"].includes(methodNameOf(node) ?? "");
        if (!isSort || !comparator) return;
        if (givesBoolean(source, comparator)) report(comparator, "boolean");
        else if (neverTies(source, comparator)) report(comparator, "noTies");
      },
    };
  },
});
