import { join, relative } from "node:path";
import remapping from "@jridgewell/remapping";
import type { Program } from "acorn";
import MagicString from "magic-string";
import { isWithin, packageRoot } from "../bundle/index.ts";
import { exposeMath, type Edit, type Exposing } from "./expose-math.ts";
import { fileOfId, type GameSimulation, type GameSimulations } from "./game-simulations.ts";
import { defaultExportOf, DEFINER, definesSimulation, importsOf, isEsModule, type Parse } from "./syntax.ts";

/*
 * The game keeps running its own modules, so that classes and module variables are shared with the rest of
 * it. Three edits make those modules behave as they will in the replay's bundle:
 *
 * - A module of a simulation has its math exposed to the wrappers.
 * - A simulation's entry first imports its loading module, which applies the ambient policy to all its
 *   other imports, and at its end hands the simulation to that module.
 * - Any other module of the game first installs the wrappers. If it shares an import with a simulation, it
 *   imports that simulation first, so the shared one loads under the policy and in the bundle's order.
 */

/** What differs between build tools. */
export interface EditContext extends Exposing {
  game: GameSimulations;
  /** Whether the module is part of a simulation. */
  isIncluded: boolean;
  parse: Parse;
  resolve(specifier: string): Promise<string | undefined>;
  captureModule: string;
  loadingModuleOf(simulation: GameSimulation): string;
  warn(message: string): void;
}

const SCRIPT = /\.([mc]?[jt]sx?|vue|svelte)$/;
const OWN_FOLDERS = ["sim-core", "toolchain", "dist"];

export function isOwnModule(id: string): boolean {
  return OWN_FOLDERS.some((folder) => isWithin(join(packageRoot(), folder), fileOfId(id)));
}

export function isGameModule(id: string): boolean {
  const file = fileOfId(id);
  const isScript = SCRIPT.test(file) || SCRIPT.test(id);
  return isScript && !id.startsWith("\0") && !file.includes("/node_modules/") && !isOwnModule(id);
}

/** After any "use strict", and on the same line, so that a tool which keeps no map still has the lines right. */
function insertFirst(text: MagicString, { body }: Program, statements: string): void {
  text.appendLeft(body.find((node) => !("directive" in node && node.directive))?.start ?? 0, statements);
}

function editEntry(text: MagicString, program: Program, loadingModule: string): void {
  const specifier = JSON.stringify(loadingModule);
  if (!isEsModule(program)) {
    insertFirst(text, program, `const __retickFinish = require(${specifier}).finishLoading;`);
    text.append("\n__retickFinish(module.exports.default ?? module.exports);\n");
    return;
  }
  insertFirst(text, program, `import { finishLoading as __retickFinish } from ${specifier};`);
  const exported = defaultExportOf(program);
  // With no default export the simulation fails to link, and that error says what to write.
  let simulation = "undefined";
  if (exported?.expression) {
    simulation = "__retickSimulation";
    text.appendRight(exported.expression.start, `${simulation} = `).append(`\nvar ${simulation};`);
  } else if (exported?.source !== undefined) {
    simulation = "__retickSimulation";
    text.append(`\nimport { ${exported.name} as ${simulation} } from ${JSON.stringify(exported.source)};`);
  } else if (exported) simulation = exported.name;
  text.append(`\n__retickFinish(${simulation});\n`);
}

async function firstImportsOf(program: Program, context: EditContext): Promise<string[]> {
  const specifiers = importsOf(program);
  if (specifiers.length === 0) return [];
  const ids = await Promise.all(specifiers.map((specifier) => context.resolve(specifier)));
  const sharing = context.game.list.filter(
    (simulation) =>
      specifiers.some((specifier) => simulation.includesPackageOf(specifier)) ||
      ids.some((id) => id !== undefined && simulation.includes(id)),
  );
  return [context.captureModule, ...sharing.map(({ id }) => fileOfId(id))];
}

async function editGameModule(text: MagicString, id: string, context: EditContext): Promise<void> {
  let program: Program;
  try {
    program = context.parse(text.original);
  } catch {
    // A syntax error is the build tool's to report.
    return;
  }
  if (DEFINER.test(text.original) && definesSimulation(program)) {
    context.warn(
      `${relative(process.cwd(), fileOfId(id))} defines a simulation that the plugin does not know about, so its ` +
        "replays will have no code. List it in the option `simulation`.",
    );
  }
  const specifiers = (await firstImportsOf(program, context)).map((specifier) => JSON.stringify(specifier));
  const statements = specifiers.map((name) =>
    isEsModule(program) ? `import ${name};` : `require(${name});`,
  );
  insertFirst(text, program, statements.join(""));
}

/** The edit, with a map that leads through it and on through the `earlier` map. */
export function chainMaps({ code, map }: Edit, earlier: object | string | undefined): Edit {
  return { code, map: earlier ? remapping([map, earlier as string], () => null).toString() : map };
}

/** Edits one module of the game, which has been compiled to JavaScript. */
export async function editModule(code: string, id: string, context: EditContext): Promise<Edit | undefined> {
  const exposed = context.isIncluded && !isOwnModule(id) ? await exposeMath(code, id, context) : undefined;
  const text = new MagicString(exposed?.code ?? code);
  const simulation = context.game.list.find((candidate) => candidate.isEntry(id));
  if (simulation) editEntry(text, context.parse(text.original), context.loadingModuleOf(simulation));
  else if (!context.isIncluded && isGameModule(id)) await editGameModule(text, id, context);
  if (!text.hasChanged()) return exposed;
  const map = text.generateMap({ hires: "boundary", source: id, includeContent: true }).toString();
  return chainMaps({ code: text.toString(), map }, exposed?.map);
}
