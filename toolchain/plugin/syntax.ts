import { parse, type AnyNode, type Program } from "acorn";
import { simple } from "acorn-walk";
import { dottedName } from "../bundle/powers.ts";

export type Parse = (code: string) => Program;

/** Reads an ES module or CommonJS. */
export const parseJavaScript: Parse = (code) =>
  parse(code, {
    ecmaVersion: "latest",
    allowImportExportEverywhere: true,
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
  });

export const isEsModule = ({ body }: Program): boolean =>
  body.some(({ type }) => type.startsWith("Import") || type.startsWith("Export"));

/** What a module imports or requires as it loads. */
export function importsOf(program: Program): string[] {
  if (isEsModule(program))
    return program.body.flatMap((node) => ("source" in node && node.source ? String(node.source.value) : []));
  const specifiers: string[] = [];
  for (const statement of program.body) {
    if (statement.type !== "VariableDeclaration" && statement.type !== "ExpressionStatement") continue;
    simple(statement, {
      CallExpression({ callee, arguments: [specifier] }) {
        if (dottedName(callee) === "require" && specifier?.type === "Literal")
          specifiers.push(String(specifier.value));
      },
    });
  }
  return specifiers;
}

const nameOf = (node: AnyNode): unknown => (node.type === "Literal" ? node.value : dottedName(node));

export type DefaultExport =
  | { expression: AnyNode; statement: AnyNode }
  | { expression?: undefined; name: string; source: string | undefined };

/** A default export that may be a simulation, which a function or a class is not. */
export function defaultExportOf({ body }: Program): DefaultExport | undefined {
  for (const statement of body) {
    if (statement.type === "ExportDefaultDeclaration" && !statement.declaration.type.endsWith("Declaration"))
      return { expression: statement.declaration, statement };
    if (statement.type !== "ExportNamedDeclaration") continue;
    const specifier = statement.specifiers.find(({ exported }) => nameOf(exported) === "default");
    if (specifier)
      return { name: String(nameOf(specifier.local)), source: statement.source?.value as string | undefined };
  }
  return undefined;
}

/** The functions that make a simulation. */
export const DEFINER = /\bdefine(Phaser)?Simulation\b/;

/** Whether a module calls one of them, by any name, and has a default export. */
export function definesSimulation(program: Program): boolean {
  if (!defaultExportOf(program)) return false;
  const aliases = program.body
    .flatMap((node) => (node.type === "ImportDeclaration" ? node.specifiers : []))
    .filter((node) => node.type === "ImportSpecifier" && DEFINER.test(String(nameOf(node.imported))))
    .map(({ local }) => local.name);
  let isCalled = false;
  simple(program, {
    CallExpression({ callee }) {
      const name = dottedName(callee) ?? "";
      isCalled ||= aliases.includes(name) || DEFINER.test(name.split(".").at(-1)!);
    },
  });
  return isCalled;
}
