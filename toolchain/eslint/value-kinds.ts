import type { TSESTree } from "@typescript-eslint/utils";
import { checkedKindOf, checkedResultKindOf, type ValueKind } from "./checked-types.ts";
import { coreNameOf, outsideNameOf } from "./outside-names.ts";
import {
  descendants,
  isFunction,
  keyOf,
  methodNameOf,
  oncePerFile,
  resolve,
  returnedValues,
  unwrap,
  variableOf,
  type Node,
  type Source,
} from "./syntax.ts";

/** `undefined` where the file does not tell. */
type Guess = ValueKind | undefined;

/** The first match tells what a function of sim-core returns. */
const CORE_RESULTS: readonly (readonly [RegExp, ValueKind])[] = [
  [/^(Fixed|Vec[23]|Quat)\.(is\w+|eq|ne|lte?|gte?|nearly\w+)$/, "boolean"],
  [/^Fixed\.toRaw$/, "bigint"],
  [/^(Fixed|Vec[23]|Quat)\.(to[A-Z]\w*|compare|sinCos)$/, "other"],
  [/^Fixed\.|^(Vec[23]|Quat)\.(dot|length\w*|distance\w*|angle\w*)$|^Vec2\.cross$/, "fixed"],
  [/^(Vec[23]|Quat)\./, "vector"],
];
const RANDOM_RESULTS = new Map<string | undefined, ValueKind>([
  ["nextFixed", "fixed"],
  ["fixedRange", "fixed"],
  ["nextU64", "bigint"],
]);
const COMPARISON = /^([<>]=?|[=!]==?|in|instanceof)$/;

const propertiesByName = oncePerFile((source): Map<string | undefined, Node[]> => {
  const properties = new Map<string | undefined, Node[]>();
  for (const node of descendants(source, source.ast)) {
    const isInLiteral = node.type === "Property" && node.parent.type === "ObjectExpression";
    if (!isInLiteral && node.type !== "TSPropertySignature" && node.type !== "PropertyDefinition") continue;
    properties.set(keyOf(node), [...(properties.get(keyOf(node)) ?? []), node]);
  }
  return properties;
});

function agreed(guesses: Guess[]): Guess {
  const kinds = new Set(guesses.filter((guess) => guess !== undefined));
  return kinds.size > 1 ? "other" : [...kinds][0];
}

export function kindOfAnnotation(source: Source, type: TSESTree.TypeNode | undefined): Guess {
  if (type === undefined || /^TS(Any|Unknown|Null|Undefined)Keyword$/.test(type.type)) return undefined;
  if (type.type === "TSUnionType") return agreed(type.types.map((part) => kindOfAnnotation(source, part)));
  if (type.type === "TSBigIntKeyword") return "bigint";
  if (type.type === "TSBooleanKeyword") return "boolean";
  const name = type.type === "TSTypeReference" ? coreNameOf(source, type.typeName) : undefined;
  if (name === "Fixed") return "fixed";
  return /^(Vec[23]|Quat)$/.test(name ?? "") ? "vector" : "other";
}

/** Infers from one file's syntax, and errs toward not knowing. */
class Inference {
  readonly #source: Source;
  readonly #guesses = new Map<Node, Guess>();

  constructor(source: Source) {
    this.#source = source;
  }

  of(node: Node | null | undefined): Guess {
    if (!node) return undefined;
    if (!this.#guesses.has(node)) {
      // A value that depends on itself finds this.
      this.#guesses.set(node, undefined);
      this.#guesses.set(node, this.#bySyntax(node));
    }
    return this.#guesses.get(node);
  }

  resultOf(callee: Node): Guess {
    const source = this.#source;
    const coreName = coreNameOf(source, callee) ?? "";
    const fn = resolve(source, callee);
    if (isFunction(fn)) {
      const declared = kindOfAnnotation(source, fn.returnType?.typeAnnotation);
      return declared ?? agreed(returnedValues(source, fn).map((value) => this.of(value)));
    }
    if (/^BigInt(\.|$)/.test(outsideNameOf(source, callee) ?? "")) return "bigint";
    return CORE_RESULTS.find(([names]) => names.test(coreName))?.[1];
  }

  #bySyntax(node: Node): Guess {
    switch (node.type) {
      case "Literal":
        if ("bigint" in node) return "bigint";
        return node.value === null ? undefined : typeof node.value === "boolean" ? "boolean" : "other";
      case "TSAsExpression":
        return kindOfAnnotation(this.#source, node.typeAnnotation);
      case "Identifier":
        return this.#constant(node) ?? this.#variable(node);
      case "MemberExpression":
        return this.#constant(node) ?? this.#property(node.object, keyOf(node));
      case "CallExpression":
        return this.resultOf(node.callee) ?? RANDOM_RESULTS.get(methodNameOf(node));
      case "ConditionalExpression":
        return agreed([this.of(node.consequent), this.of(node.alternate)]);
      case "LogicalExpression":
        return this.of(node.right) === "boolean" ? "boolean" : this.of(node.left);
      case "UnaryExpression":
        return node.operator === "!" ? "boolean" : this.#arithmetic([node.argument]);
      case "BinaryExpression":
        return COMPARISON.test(node.operator) ? "boolean" : this.#arithmetic([node.left, node.right]);
      default:
        return unwrap(node) === node ? undefined : this.of(unwrap(node));
    }
  }

  #arithmetic(operands: Node[]): Guess {
    return operands.some((operand) => this.of(operand) === "bigint") ? "bigint" : undefined;
  }

  #constant(node: Node): Guess {
    const owner = /^(Fixed|Vec[23]|Quat)\.[A-Z_]+$/.exec(coreNameOf(this.#source, node) ?? "")?.[1];
    return owner === undefined ? undefined : owner === "Fixed" ? "fixed" : "vector";
  }

  #variable(identifier: TSESTree.Identifier): Guess {
    const name = variableOf(this.#source, identifier)?.identifiers[0];
    const declared = kindOfAnnotation(this.#source, name?.typeAnnotation?.typeAnnotation);
    const binding = name?.parent;
    if (declared || !binding) return declared;
    if (binding.type === "VariableDeclarator") return this.of(binding.init);
    if (binding.type === "AssignmentPattern") return this.of(binding.right);
    if (binding.type !== "Property") return undefined;
    const declarator = binding.parent.parent;
    return this.#property(declarator?.type === "VariableDeclarator" ? declarator.init : null, keyOf(binding));
  }

  /** A field is taken by its name, where all that the file declares under that name agrees. */
  #property(object: Node | null, key: string | undefined): Guess {
    if (key === undefined || key === "length" || key === "size") return undefined;
    if (object && outsideNameOf(this.#source, object) !== undefined) return undefined;
    if (/^[xyzw]$/.test(key) && this.of(object) === "vector") return "fixed";
    const declarations = propertiesByName(this.#source).get(key) ?? [];
    return agreed(
      declarations.map((property) => {
        const { typeAnnotation, value } = property as Partial<TSESTree.PropertyDefinition>;
        return kindOfAnnotation(this.#source, typeAnnotation?.typeAnnotation) ?? this.of(value);
      }),
    );
  }
}

export function kindOf(source: Source, node: Node): Guess {
  return checkedKindOf(source, node) ?? new Inference(source).of(node);
}

export function returnsBoolean(source: Source, fn: Node): boolean {
  return (checkedResultKindOf(source, fn) ?? new Inference(source).resultOf(fn)) === "boolean";
}
