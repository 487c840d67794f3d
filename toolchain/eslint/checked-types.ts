import type ts from "typescript";
import type { Node, Source } from "./syntax.ts";

export type ValueKind = "fixed" | "vector" | "bigint" | "boolean" | "other";

function kindOfType(checker: ts.TypeChecker, declared: ts.Type): ValueKind | undefined {
  const type = checker.getNonNullableType(checker.getBaseConstraintOfType(declared) ?? declared);
  const name = checker.typeToString(checker.getBaseTypeOfLiteralType(type));
  if (name === "any" || name === "unknown") return undefined;
  if (name === "bigint" || name === "boolean") return name;
  // By its brand, since the `Fixed` that holds the functions has the same name.
  const isBrand = (property: ts.Symbol): boolean =>
    property.name.startsWith("__@") && checker.typeToString(checker.getTypeOfSymbol(property)) === '"Fixed"';
  return type.getProperties().some(isBrand) ? "fixed" : "other";
}

function checkedTypeOf(source: Source, node: Node): { checker: ts.TypeChecker; type: ts.Type } | undefined {
  const { program, esTreeNodeToTSNodeMap } = source.parserServices ?? {};
  if (!program || !esTreeNodeToTSNodeMap) return undefined;
  const checker = program.getTypeChecker();
  return { checker, type: checker.getTypeAtLocation(esTreeNodeToTSNodeMap.get(node)) };
}

/** What the compiler knows, where the parser was given a project. */
export function checkedKindOf(source: Source, node: Node): ValueKind | undefined {
  const checked = checkedTypeOf(source, node);
  return checked && kindOfType(checked.checker, checked.type);
}

export function checkedResultKindOf(source: Source, fn: Node): ValueKind | undefined {
  const checked = checkedTypeOf(source, fn);
  const result = checked?.type.getCallSignatures()[0]?.getReturnType();
  return checked && result && kindOfType(checked.checker, result);
}

export function checkedTypeNameOf(source: Source, node: Node): string | undefined {
  return checkedTypeOf(source, node)?.type.getSymbol()?.name;
}
