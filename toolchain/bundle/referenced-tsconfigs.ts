import { existsSync, readFileSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import type { Loader, Plugin, TsconfigRaw } from "esbuild";
import {
  createFilesMatcher,
  createPathsMatcher,
  getTsconfig,
  parseTsconfig,
  type TsConfigResult,
} from "get-tsconfig";
import type { Precompiled } from "./compile-error.ts";

/*
 * esbuild reads the nearest tsconfig.json and ignores its `references`. In Vite's templates that file holds
 * nothing else, and the options are in tsconfig.app.json. This plugin steps in for the files that a
 * referenced config covers, and leaves all others to esbuild.
 */

interface Project {
  config: TsConfigResult;
  covers(file: string): unknown;
  candidatesFor(specifier: string): string[];
}

const LOADERS: Record<string, Loader> = { ".tsx": "tsx", ".jsx": "jsx" };

function referencedProjects({ path, config }: TsConfigResult, seen = new Set([path])): Project[] {
  return (config.references ?? []).flatMap((reference) => {
    const named = resolve(dirname(path), reference.path);
    const file = named.endsWith(".json") ? named : join(named, "tsconfig.json");
    if (seen.has(file) || !existsSync(file)) return [];
    seen.add(file);
    const config = { path: file, config: parseTsconfig(file) };
    const candidatesFor = createPathsMatcher(config) ?? (() => []);
    return [
      { config, covers: createFilesMatcher(config), candidatesFor },
      ...referencedProjects(config, seen),
    ];
  });
}

function projectsFor(folder: string): Project[] {
  try {
    const nearest = getTsconfig(folder);
    return nearest ? referencedProjects(nearest) : [];
  } catch {
    // esbuild reports a broken tsconfig.json itself, and builds on where an `extends` is not installed.
    return [];
  }
}

export function referencedTsconfigs(precompiled: Precompiled): Plugin {
  const byFolder = new Map<string, Project[]>();
  const projectOf = (file: string): Project | undefined => {
    const folder = dirname(file);
    if (folder.includes("node_modules")) return undefined;
    if (!byFolder.has(folder)) byFolder.set(folder, projectsFor(folder));
    // A JavaScript file gets the `paths` of the TypeScript beside it, as under a plain tsconfig.json.
    return byFolder.get(folder)!.find(({ covers }) => covers(file) ?? covers(`${file}.ts`));
  };

  return {
    name: "referenced-tsconfigs",
    setup(plugin) {
      plugin.onResolve({ filter: /^[^./]/, namespace: "file" }, async (request) => {
        const { path, importer, kind, resolveDir } = request;
        for (const candidate of (importer && projectOf(importer)?.candidatesFor(path)) || []) {
          const found = await plugin.resolve(candidate, { kind, resolveDir });
          if (found.errors.length === 0) return found;
        }
        return undefined;
      });
      plugin.onLoad({ filter: /\.([mc]?ts|[tj]sx)$/, namespace: "file" }, async ({ path }) => {
        const compilerOptions = projectOf(path)?.config.config.compilerOptions;
        if (!compilerOptions) return undefined;
        const compiled = await plugin.esbuild
          .transform(readFileSync(path), {
            loader: LOADERS[extname(path)] ?? "ts",
            tsconfigRaw: { compilerOptions } as TsconfigRaw,
            sourcefile: path,
            sourcemap: "both",
            logLevel: "silent",
          })
          .catch(() => undefined);
        // esbuild then meets the syntax error itself, and reports it as any other.
        if (!compiled) return undefined;
        precompiled.set(path, { file: path, map: compiled.map });
        // Without these options a module may export a type that it imported, which only TypeScript allows.
        const isIsolated = compilerOptions.isolatedModules || compilerOptions.verbatimModuleSyntax;
        return { contents: compiled.code, loader: isIsolated ? "js" : "ts" };
      });
    },
  };
}
