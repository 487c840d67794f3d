import { builtinModules } from "node:module";
import type { Message, OnResolveResult, Plugin } from "esbuild";

const NODE_MODULE = new RegExp(`^(node:.+|${builtinModules.join("|")})$`);
const NODE_ONLY_ENTRY = /^retick\/(node|vite|webpack|rollup|esbuild|eslint)$/;
const ADDRESS = /^(https?:)?\/\//;
const SEARCHING = "searching for a package of this name";

export const RUNS_OUTSIDE_NODE = "but a simulation must also run outside Node, as in the app.";

export const isInPackage = (file: string): boolean => /(^|[\\/:])node_modules[\\/]/.test(file);

/** The Node module whose import this error refuses. */
export const refusedModuleOf = ({ text }: Message): string | undefined =>
  /^"(.+)" is a Node module, /.exec(text)?.[1];

function refusalOf(name: string): string {
  return (
    `"${name}" is a Node module, ${RUNS_OUTSIDE_NODE} ` +
    "Pass what it needs as config or input, or read files with `ctx.asset(name)`."
  );
}

/** Deals with imports of what cannot travel in a replay: Node's modules and web addresses. */
export const outsideModules: Plugin = {
  name: "outside-modules",
  setup(plugin) {
    plugin.onResolve({ filter: ADDRESS }, ({ path }) => ({
      errors: [{ text: `"${path}" is a web address. Install the package, or save the file in the project.` }],
    }));
    plugin.onResolve({ filter: NODE_ONLY_ENTRY }, ({ path, kind }) => {
      const text =
        `"${path}" works only in Node, ${RUNS_OUTSIDE_NODE} ` +
        "Give the file that exports the simulation, not the script that runs it, and keep this import out of that file and all that it imports.";
      return kind === "import-statement" ? { errors: [{ text }] } : undefined;
    });
    plugin.onResolve({ filter: NODE_MODULE }, async (request): Promise<OnResolveResult | undefined> => {
      const { path, kind, importer, resolveDir, pluginData } = request;
      if (pluginData === SEARCHING) return undefined;
      const polyfill = await plugin.resolve(path, { kind, importer, resolveDir, pluginData: SEARCHING });
      if (polyfill.errors.length === 0) return undefined;
      if (kind === "import-statement") return { errors: [{ text: refusalOf(path) }] };
      return { path, namespace: isInPackage(importer) ? "absent" : "refused" };
    });
    // Libraries ask for Node's modules in case they run there, and expect a bundler to leave them empty.
    plugin.onLoad({ filter: /./, namespace: "absent" }, () => ({ contents: "module.exports = {};" }));
    plugin.onLoad({ filter: /./, namespace: "refused" }, ({ path }) => ({
      contents: `module.exports = {}; throw new Error(${JSON.stringify(refusalOf(path))});`,
    }));
  },
};
