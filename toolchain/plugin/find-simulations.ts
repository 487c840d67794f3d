import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { transform } from "esbuild";
import { RetickError } from "retick";
import type { RetickOptions } from "./options.ts";
import { DEFINER, definesSimulation, parseJavaScript } from "./syntax.ts";

const SKIPPED_FOLDER = /^(\.|node_modules$|dist$|public$)/;
const MODULE_FILE = /(?<!\.(test|spec|d))\.(m?[jt]s|[jt]sx)$/;

export const noSimulationError = (): RetickError =>
  new RetickError(
    "bad-input",
    'No file has `export default defineSimulation(…)`. Tell the plugin where your simulation is: retick({ simulation: "src/simulation.ts" }).',
  );

export async function isSimulationFile(file: string): Promise<boolean> {
  if (!MODULE_FILE.test(file)) return false;
  try {
    const text = readFileSync(file, "utf8");
    if (!DEFINER.test(text)) return false;
    const { code } = await transform(text, {
      loader: file.endsWith("ts") ? "ts" : "tsx",
      target: "es2022",
      tsconfigRaw: { compilerOptions: { experimentalDecorators: true } },
      logLevel: "silent",
    });
    return definesSimulation(parseJavaScript(code));
  } catch {
    // If the game imports a file that cannot be read or parsed, its own build says so.
    return false;
  }
}

async function findSimulationFiles(folder: string): Promise<string[]> {
  const found = readdirSync(folder, { withFileTypes: true }).map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return SKIPPED_FOLDER.test(entry.name) ? [] : findSimulationFiles(path);
    return entry.isFile() && (await isSimulationFile(path)) ? [path] : [];
  });
  return (await Promise.all(found)).flat().sort();
}

/** The ids of the game's simulations. `resolveImport` is the build tool's, for an import from the root. */
export async function locateSimulations(
  { simulation }: RetickOptions,
  root: string,
  resolveImport: (specifier: string) => Promise<string | undefined>,
): Promise<string[]> {
  const ids = new Set<string>();
  for (const name of simulation ? [simulation].flat() : await findSimulationFiles(root)) {
    const path = resolve(root, name);
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    const id = (await resolveImport(path)) ?? (isFile ? realpathSync(path) : await resolveImport(name));
    if (id === undefined) {
      const found = (await findSimulationFiles(root)).map((file) => `"${relative(root, file)}"`);
      const hint = found.length > 0 ? ` Did you mean ${found.join(" or ")}?` : "";
      const fault = `The option \`simulation\` names "${name}", which is neither a file in ${root} nor a package.`;
      throw new RetickError("bad-input", fault + hint);
    }
    ids.add(id);
  }
  return [...ids];
}
