import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;

function isPublic(symbol: ts.Symbol): boolean {
  const [declaration] = symbol.declarations ?? [];
  if (
    !declaration ||
    /^(#|__@)/.test(symbol.name) ||
    declaration.getSourceFile().fileName.includes("/node_modules/")
  )
    return false;
  return !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
}

function memberLines(checker: ts.TypeChecker, owner: string, type: ts.Type): string[] {
  return checker
    .getPropertiesOfType(type)
    .filter(isPublic)
    .map((member) => {
      const optional = member.flags & ts.SymbolFlags.Optional ? "?" : "";
      return `${owner}${member.name}${optional}: ${checker.typeToString(checker.getTypeOfSymbol(member), undefined, FORMAT)}`;
    });
}

function valueLines(checker: ts.TypeChecker, name: string, type: ts.Type): string[] {
  const isOpen = ({ declaration }: ts.Signature): boolean =>
    !declaration ||
    !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  const describe = (signature: ts.Signature): string =>
    checker.signatureToString(signature, undefined, FORMAT);
  return [
    `value ${name}`,
    ...type.getCallSignatures().map((signature) => `${name}${describe(signature)}`),
    ...type
      .getConstructSignatures()
      .filter(isOpen)
      .map((signature) => `new ${name}${describe(signature)}`),
    ...memberLines(checker, `${name}.`, type),
  ];
}

function typeLines(checker: ts.TypeChecker, name: string, type: ts.Type): string[] {
  if (!type.isUnion()) return [`type ${name}`, ...memberLines(checker, `${name}#`, type)];
  return [
    `type ${name}`,
    ...type.types.map((option) => `${name} | ${checker.typeToString(option, undefined, FORMAT)}`),
  ];
}

/** A line for each export of each entry, and for each of its members, read from the built declarations. */
export function libraryLines(root: string): string[] {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as {
    exports: Record<string, { types?: string }>;
  };
  // The standalone file only repeats two other entries.
  const entries = Object.entries(manifest.exports).flatMap(([path, { types }]) =>
    types && path !== "./standalone" ? { name: `retick${path.slice(1)}`, file: join(root, types) } : [],
  );
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, types: [] };
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    options,
  );
  const checker = program.getTypeChecker();

  return entries.flatMap(({ name, file }) => {
    const source = program.getSourceFile(file);
    if (!source) throw new Error(`${file} is missing. Run \`npm run build\` first.`);
    const module = checker.getSymbolAtLocation(source);
    const lines = (module ? checker.getExportsOfModule(module) : []).flatMap((exported) => {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const isTypeOnly = exported.declarations?.some(ts.isTypeOnlyExportDeclaration);
      return [
        ...(symbol.flags & ts.SymbolFlags.Value && !isTypeOnly
          ? valueLines(checker, exported.name, checker.getTypeOfSymbol(symbol))
          : []),
        ...(symbol.flags & ts.SymbolFlags.Type
          ? typeLines(checker, exported.name, checker.getDeclaredTypeOfSymbol(symbol))
          : []),
      ];
    });
    return [
      `entry ${name}`,
      ...lines.map((line) => `${name}: ${line.replace(/import\("[^"]*"[^)]*\)\./g, "")}`),
    ];
  });
}
