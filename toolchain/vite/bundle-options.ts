import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";
import type { Alias, ResolvedConfig } from "vite";
import type { BundleOptions } from "../bundle/index.ts";

const ALIASED = "an alias was applied";

function matches({ find }: Alias, specifier: string): boolean {
  return typeof find === "string"
    ? specifier === find || specifier.startsWith(`${find}/`)
    : specifier.search(find) >= 0;
}

function viteImports({ resolve: { alias }, root }: ResolvedConfig): Plugin {
  return {
    name: "vite-imports",
    setup(plugin) {
      plugin.onResolve({ filter: /^[^.]/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (pluginData !== undefined) return undefined;
        const rule = alias.find((candidate) => matches(candidate, path));
        const target = rule ? path.replace(rule.find, rule.replacement) : path;
        // To Vite a leading slash is first of all the project's root.
        const candidates = [
          ...(target.startsWith("/") ? [resolve(root, `.${target}`)] : []),
          ...(rule ? [target] : []),
        ];
        for (const candidate of candidates) {
          const found = await plugin.resolve(candidate, { kind, importer, resolveDir, pluginData: ALIASED });
          if (found.errors.length === 0) return found;
        }
        return undefined;
      });
      plugin.onLoad({ filter: /./, namespace: "file" }, ({ path, suffix }) =>
        suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
      );
    },
  };
}

/** Makes the replay's bundle see the aliases, constants and `?raw` imports that the live modules see. */
export function bundleOptionsOf(config: ResolvedConfig): BundleOptions {
  const constants = Object.entries(config.define ?? {}).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  // One by one, so that a variable which the simulation does not read stays out of the replay.
  const environment = Object.entries({ ...config.env, SSR: false })
    .filter(([name]) => /^\w+$/.test(name))
    .map(([name, value]) => [`import.meta.env.${name}`, JSON.stringify(value)]);
  return {
    define: {
      "process.env.NODE_ENV": config.isProduction ? '"production"' : '"development"',
      "import.meta.env": "{}",
      ...Object.fromEntries([...environment, ...constants]),
    },
    plugins: [viteImports(config)],
  };
}
