import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { getLineInfo, parse, type Comment, type MemberExpression, type Program } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";
import { RetickError } from "retick";
import { CORE_GETTER } from "./core-prelude.ts";
import { dottedName, powerHelpersOf } from "./powers.ts";

/** esbuild's output, with its source map and the names that it has for the modules. */
interface Output {
  code: string;
  sourceMap: string;
  modules: string[];
}

type NameOf = (esbuildName: string) => string;

/** The file and line that a place in the output comes from. */
function originOf({ code, sourceMap }: Output, nameOf: NameOf): (offset: number) => string {
  let map: TraceMap | undefined;
  return (offset) => {
    const { source, line } = originalPositionFor(
      (map ??= new TraceMap(sourceMap)),
      getLineInfo(code, offset),
    );
    return source === null ? "" : `${nameOf(source)}:${line}`;
  };
}

function parseOutput(code: string, onComment: Comment[], originAt: (offset: number) => string): Program {
  try {
    return parse(code, { ecmaVersion: "latest", sourceType: "module", onComment });
  } catch (cause) {
    // esbuild lets a few faults through, such as a malformed regular expression.
    const { message, pos } = cause as SyntaxError & { pos: number };
    const fault = message.slice(0, message.lastIndexOf(" ("));
    throw new RetickError("bad-simulation", `${originAt(pos)}: ${fault}`, { cause });
  }
}

/** esbuild heads each module with `// path`, and the table of a glob import with `// import(…) in path`. */
function renameComments(text: MagicString, comments: Comment[], names: ReadonlyMap<string, string>): void {
  for (const { type, value, end } of comments) {
    const path = value.split(") in ").at(-1)!.trimStart();
    if (type === "Line" && names.has(path)) text.update(end - path.length, end, names.get(path)!);
  }
}

/** esbuild calls a class that mentions itself `_Name`, and games key their components by `name`. */
const nameRestorer = (name: string): string =>
  ` static { if (this.name === "_${name}") Object.defineProperty(this, "name", { value: "${name}" }); }`;

const isNodeVersion = (node: MemberExpression): boolean =>
  `.${dottedName(node)}`.endsWith(".process.versions.node");

/**
 * Removes what a replay must not contain from esbuild's output, and lists the parts of sim-core that it uses and the images
 * that it inlines.
 * Every line stays where it is, so the source map still fits.
 */
export function tidyOutput(
  output: Output,
  nameOf: NameOf,
): { userCode: string; coreNames: string[]; imageUrls: string[] } {
  const names = new Map(output.modules.map((path) => [path, nameOf(path)]));
  const originAt = originOf(output, nameOf);
  const comments: Comment[] = [];
  const program = parseOutput(output.code, comments, originAt);
  const text = new MagicString(output.code);
  const coreNames: string[] = [];
  const imageUrls = new Set<string>();

  renameComments(text, comments, names);
  // The function itself lies among sim-core's lines, so that stacks leave its frame out.
  for (const { name, start, end } of powerHelpersOf(program))
    text.update(start, end, `var ${name} = retickPower;`);
  ancestor(program, {
    CallExpression({ callee, arguments: [name] }) {
      if (callee.type === "Identifier" && callee.name === CORE_GETTER && name?.type === "Literal")
        coreNames.push(String(name.value));
    },
    Literal({ value }) {
      if (typeof value === "string" && value.startsWith("data:image/")) imageUrls.add(value);
    },
    // The wrapper of a CommonJS or lazy module is a method that is named after its path.
    Property({ method, key }) {
      const name = method && key.type === "Literal" ? names.get(String(key.value)) : undefined;
      if (name !== undefined) text.update(key.start, key.end, JSON.stringify(name));
    },
    VariableDeclarator({ id, init }) {
      if (id.type === "Identifier" && init?.type === "ClassExpression" && init.id?.name === `_${id.name}`)
        text.appendLeft(init.body.start + 1, nameRestorer(id.name));
    },
    // A library that finds Node, as Emscripten's loaders do, reaches for its files, which a bundle lacks.
    MemberExpression(node, _state, ancestors) {
      const isTested =
        node.property.type === "Identifier" && node.property.name === "node" && isNodeVersion(node);
      const parent = ancestors.at(-2) as Partial<MemberExpression>;
      const isDereferenced = parent.object === node && !parent.optional;
      if (isTested && !isDereferenced && originAt(node.start).startsWith("node_modules/"))
        text.update(node.property.start, node.property.end, "none");
    },
  });
  return { userCode: text.toString(), coreNames, imageUrls: [...imageUrls] };
}
