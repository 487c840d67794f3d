// A game of <script> files keeps its variables in one global scope, where a bundle gives each file its own. So a script's
// top-level declarations become assignments, and the bundle declares the names once, around all modules. They are then
// as quick as any variable, and checkpoints and traces see them. Accessors on `globalThis` keep `window.score` working.
import { readFile } from "node:fs/promises";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import { type AnyNode, parse, type Program, type VariableDeclaration } from "acorn";
import { ancestor, full } from "acorn-walk";
import type { Plugin } from "esbuild";
import { analyze, type Scope } from "eslint-scope";
import MagicString from "magic-string";
import { sourceMapComment } from "./link-pipeline.ts";

/** By name: whether it is a property of the global object too, as a `let`, a `const` or a class is not. */
export type ScriptGlobals = Map<string, boolean>;

const GLOBAL_OBJECT_NAMES = ["globalThis", "window", "self"];
const MODULE_NAMES = ["module", "exports", "require"];
const UNSHARED_NAMES = [...GLOBAL_OBJECT_NAMES, "undefined", "arguments", "eval"];

interface Script {
  text: string;
  program: Program;
  scope: Scope;
  globals: ScriptGlobals;
  /** Whether it would fail as a module, whatever the other files do. */
  needsGlobalScope: boolean;
}

const globalScopeOf = (program: Program): Scope =>
  analyze(program as never, { ecmaVersion: 2026, sourceType: program.sourceType, ignoreEval: true })
    .scopes[0];

const freeNamesOf = ({ through }: Scope): Set<string> =>
  new Set(through.map(({ identifier }) => identifier.name));

const hasOwnThis = ({ type }: AnyNode): boolean => type.startsWith("Function") || type.startsWith("Class");

/** The `this` of a file's top level, or of a function that looks like neither a method nor a constructor. */
function mayMeanGlobalObject(ancestors: AnyNode[]): boolean {
  const at = ancestors.findLastIndex(hasOwnThis);
  if (at < 0) return true;
  const [owner, parent] = [ancestors[at], ancestors[at - 1]];
  if (owner.type === "FunctionDeclaration") return !/^\p{Lu}/u.test(owner.id!.name);
  return parent.type === "CallExpression" && parent.callee === owner;
}

function readScript(text: string, isMarked: boolean): Script | undefined {
  let program: Program;
  try {
    program = parse(text, { ecmaVersion: "latest", ranges: true });
  } catch {
    // It is a module, or has a fault that esbuild will report.
    return undefined;
  }
  const scope = globalScopeOf(program);
  const freeNames = freeNamesOf(scope);
  if (!isMarked && MODULE_NAMES.some((name) => freeNames.has(name))) return undefined;
  const globals: ScriptGlobals = new Map();
  for (const { name, defs } of scope.variables)
    globals.set(
      name,
      defs[0].type === "FunctionName" || (defs[0].parent as VariableDeclaration | null)?.kind === "var",
    );
  const undeclared = scope.through.filter((use) => use.isWrite() && !globals.has(use.identifier.name));
  for (const { identifier } of undeclared) globals.set(identifier.name, true);
  for (const name of UNSHARED_NAMES) globals.delete(name);
  let needsGlobalScope = isMarked || undeclared.length > 0;
  let needsWindow = freeNames.has("window");
  ancestor(program, {
    ThisExpression: (_, __, ancestors) => void (needsGlobalScope ||= mayMeanGlobalObject(ancestors)),
    UnaryExpression({ operator, argument }) {
      if (operator === "typeof" && argument.type === "Identifier" && argument.name === "window")
        needsWindow = false;
    },
  });
  return { text, program, scope, globals, needsGlobalScope: needsGlobalScope || needsWindow };
}

function rewrite({ text, program, scope }: Script, file: string): string {
  const code = new MagicString(text);
  const declarations = new Set<AnyNode>(
    scope.variables.flatMap(({ defs }) => defs.map(({ node, parent }) => (parent ?? node) as AnyNode)),
  );
  const dropKeyword = (
    { start, kind, declarations: [first] }: VariableDeclaration,
    parent: AnyNode,
  ): void => {
    const isLoopTarget = "left" in parent && parent.left.start === start;
    // A statement cannot start with a pattern.
    code.update(start, start + kind.length, isLoopTarget || first.id.type === "Identifier" ? "" : "0,");
  };
  ancestor(program, {
    VariableDeclaration(node, _, ancestors) {
      if (declarations.has(node)) dropKeyword(node, ancestors.at(-2)!);
    },
    ThisExpression({ start, end }, _, ancestors) {
      if (!ancestors.some(hasOwnThis)) code.update(start, end, "globalThis");
      else if (mayMeanGlobalObject(ancestors)) code.update(start, end, "orGlobal(this)");
    },
    // Strict code has no octal numbers or escapes.
    Literal({ start, end, value, raw = "" }) {
      const isOctal =
        typeof value === "number" ? /^0\d/.test(raw) : typeof value === "string" && /\\\d/.test(raw);
      if (isOctal) code.update(start, end, JSON.stringify(value));
    },
  });
  let hoistedEnd = 0;
  for (const node of program.body) {
    if (node.type !== "FunctionDeclaration" && node.type !== "ClassDeclaration") continue;
    // It takes its name from the assignment, which no bundler changes.
    code
      .remove(node.id.start, node.id.end)
      .prependRight(node.start, `;${node.id.name} = `)
      .appendLeft(node.end, ";");
    if (node.type === "ClassDeclaration") continue;
    if (node.start === hoistedEnd) hoistedEnd = node.end;
    else code.appendLeft(node.start, ";").move(node.start, node.end, hoistedEnd);
  }
  code.prepend(
    `let window = globalThis, self = window, ${MODULE_NAMES}, orGlobal = (value) => value ?? window;`,
  );
  const map = code.generateMap({ source: file, hires: "boundary", includeContent: true });
  return code.toString() + sourceMapComment(map as EncodedSourceMap, (source) => pathToFileURL(source).href);
}

/** The names that linked code reads as globals, bare or from the global object. */
function globalsReadBy(code: string): Set<string> {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module", ranges: true });
  const names = freeNamesOf(globalScopeOf(program));
  const aliases = new Set(GLOBAL_OBJECT_NAMES);
  const isGlobalObject = (node: AnyNode | null | undefined): boolean =>
    node?.type === "Identifier" && aliases.has(node.name);
  full(program, (node) => {
    if (node.type !== "VariableDeclarator" || !isGlobalObject(node.init)) return;
    if (node.id.type === "Identifier") aliases.add(node.id.name);
    else if (node.id.type === "ObjectPattern")
      for (const part of node.id.properties)
        if ("key" in part && part.key.type === "Identifier") names.add(part.key.name);
  });
  full(program, (node) => {
    if (
      node.type === "MemberExpression" &&
      isGlobalObject(node.object) &&
      node.property.type === "Identifier"
    )
      names.add(node.property.name);
  });
  return names;
}

/**
 * Finds the imported files that have no imports or exports. Such a file may as well be a module that keeps its names
 * to itself, so a first link leaves it as it is, and shows whether anything needs a global scope.
 */
export class PlainScripts {
  /** Set it for the second link. */
  rewrites = false;
  private readonly scripts = new Map<string, Script>();

  readonly plugin: Plugin = {
    name: "plain-scripts",
    setup: (build) =>
      build.onLoad({ filter: /\.js$/, namespace: "file" }, async ({ path, with: attributes }) => {
        const text = await readFile(path, "utf8");
        const isMarked = attributes.type === "script";
        // Parsing every library would double the time of a build.
        const isLibraryModule = path.includes(`${sep}node_modules${sep}`) && text.includes("export");
        const script =
          this.scripts.get(path) ?? (isMarked || !isLibraryModule ? readScript(text, isMarked) : undefined);
        if (script) this.scripts.set(path, script);
        if (script && this.rewrites) return { contents: rewrite(script, path) };
        return isMarked ? { contents: text } : undefined;
      }),
  };

  /** In a fixed order, since files load in any. */
  get globals(): ScriptGlobals {
    const entries = [...this.scripts.values()].flatMap(({ globals }) => [...globals]);
    const lexical = new Set(entries.flatMap(([name, isProperty]) => (isProperty ? [] : name)));
    return new Map(
      entries
        .map(([name]) => name)
        .sort()
        .map((name) => [name, !lexical.has(name)]),
    );
  }

  /** `linkedCode` is that of the first link, or undefined if it failed. */
  areNeeded(linkedCode: string | undefined): boolean {
    const scripts = [...this.scripts.values()];
    if (scripts.some(({ needsGlobalScope }) => needsGlobalScope || linkedCode === undefined)) return true;
    const names = [...this.globals.keys()];
    if (names.length === 0) return false;
    const read = globalsReadBy(linkedCode!);
    return names.some((name) => read.has(name));
  }
}

/** The statements that declare the scripts' globals. One that the host has too starts as the host's, which it never changes. */
export function declareGlobals(globals: ScriptGlobals): string {
  const declare = ([name, isProperty]: [string, boolean]): string =>
    isProperty
      ? ` var ${name} = globalThis.${name}; if (!("${name}" in globalThis)) globalThis.Object.defineProperty(globalThis, "${name}", ` +
        `{ get: () => ${name}, set(${name}$) { ${name} = ${name}$; }, enumerable: true, configurable: true });`
      : ` var ${name};`;
  return [...globals].map(declare).join("");
}
