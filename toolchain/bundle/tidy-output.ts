import { POWER_HELPER } from "./powers.ts";

/* These edits of esbuild's output keep every line where it is, so its source map still fits. */

const PATH_COMMENT = /^(\/\/ (?:(?:import|require)\(.*\) in )?)(.+)$/gm;
const MODULE_KEY = /^( {2}(?:async )?)("(?:[^"\\\n]|\\.)+")(?=\([\w, ]*\) \{$)/gm;
const RENAMED_CLASS = /^var (\w+) = class _\1( extends [\w.]+)? \{$/gm;
const MODULE_START = /^(?=\/\/ \S+$)/m;
const NODE_TEST = /(\bprocess\??\.versions\??\.)node(?![.\w])/g;

/** Replaces the paths in esbuild's comments and in the keys of its CommonJS wrappers. */
export function renameModules(code: string, names: ReadonlyMap<string, string>): string {
  const quoted = new Map(Array.from(names, ([path, name]) => [JSON.stringify(path), JSON.stringify(name)]));
  return code
    .replace(PATH_COMMENT, (_line, start: string, path: string) => start + (names.get(path) ?? path))
    .replace(MODULE_KEY, (_line, start: string, key: string) => start + (quoted.get(key) ?? key));
}

/** The function itself lies among sim-core's lines, so that stacks leave its frame out. */
export function redirectPowers(code: string): string {
  return code.replace(POWER_HELPER, "var $1 = retickPower;");
}

/** esbuild calls a class that mentions itself `_Name`, and games key their components by `name`. */
export function restoreClassNames(code: string): string {
  return code.replace(
    RENAMED_CLASS,
    '$& static { if (this.name === "_$1") Object.defineProperty(this, "name", { value: "$1" }); }',
  );
}

/** A library that finds Node, as Emscripten's loaders do, reaches for its files, which a bundle does not have. */
export function hideNodeFromLibraries(code: string): string {
  return code
    .split(MODULE_START)
    .map((module) => (module.startsWith("// node_modules/") ? module.replace(NODE_TEST, "$1none") : module))
    .join("");
}
