// A package may import a Node module many files deep, in code that the user has never seen. What they can change is
// their own import of that package. A failed build tells nothing of who imports whom, so this links twice more: once
// with the Node modules left out, for the graph, and once with the user's imports refused, for their lines.
import type { BuildFailure, Metafile, Plugin } from "esbuild";
import { isBuildFailure } from "./compile-error.ts";
import { isInPackage, refusedModuleOf, RUNS_OUTSIDE_NODE } from "./outside-modules.ts";

/** Links with this plugin before all others. */
type Link = (first: Plugin) => Promise<{ metafile: Metafile }>;

/** The nearest of these modules that a package's file imports, by itself or through other files of packages. */
function findImported({ inputs }: Metafile, start: string, names: ReadonlySet<string>): string | undefined {
  const files = new Set([start]);
  for (const file of files) {
    for (const { path, kind, external } of isInPackage(file) ? (inputs[file]?.imports ?? []) : []) {
      if (!external) files.add(path);
      else if (kind === "import-statement" && names.has(path)) return path;
    }
  }
  return undefined;
}

/** The same failure, told at the user's imports where packages import Node's modules. */
export async function atOwnImports(failure: BuildFailure, link: Link): Promise<BuildFailure> {
  const refusals = failure.errors.filter((error) => refusedModuleOf(error) !== undefined);
  if (!refusals.some(({ location }) => location && isInPackage(location.file))) return failure;
  const names = new Set(refusals.map((error) => refusedModuleOf(error)!));
  const linked = await link({
    name: "without-node",
    setup: (plugin) =>
      plugin.onResolve({ filter: /./ }, ({ path }) =>
        names.has(path) ? { path, external: true } : undefined,
      ),
  }).catch(() => undefined);
  if (!linked) return failure;

  const texts = new Map<string, string>();
  for (const [file, { imports }] of Object.entries(linked.metafile.inputs)) {
    for (const { path, original = path } of isInPackage(file) || file.startsWith("retick:") ? [] : imports) {
      const name = findImported(linked.metafile, path, names);
      if (name === undefined) continue;
      texts.set(
        original,
        `"${original}" imports the Node module "${name}", ${RUNS_OUTSIDE_NODE} Use it only outside the simulation, or use a package that works in browsers.`,
      );
    }
  }
  return link({
    name: "own-imports",
    setup: (plugin) =>
      plugin.onResolve({ filter: /./ }, ({ path, importer }) =>
        texts.has(path) && !isInPackage(importer) ? { errors: [{ text: texts.get(path) }] } : undefined,
      ),
  }).then(
    () => failure,
    (error: unknown) => (isBuildFailure(error) ? error : failure),
  );
}
