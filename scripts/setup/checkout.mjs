import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { npm, ROOT } from "./programs.mjs";

const SOURCES = [
  ...["cli", "electron", "examples", "host", "renderer", "scripts", "sim-core", "toolchain"],
  ...["package.json", "package-lock.json", "tsconfig.base.json", "tsconfig.json", "vite.config.ts"],
];
const OUTPUTS = ["dist", "sim-core/dist", "replays"];
const NOT_BUILT_FROM = /^(node_modules|dist|testing)$|\.test\.tsx?$/;
const BUILD_STAMP = "node_modules/.cache/retick/build-stamp";

/** @returns {void} */
export function ensurePackages() {
  if (hasLockedPackages(ROOT)) return;
  console.error("Installing packages…");
  npm("ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error");
}

/**
 * @param {string} root
 * @returns {boolean} whether every package that the lock file requires is installed at its version
 */
export function hasLockedPackages(root) {
  /** @type {(path: string) => Record<string, { version?: string, optional?: boolean }>} */
  const packagesOf = (path) => JSON.parse(readIfThere(join(root, path)) ?? "{}").packages ?? {};
  const installed = packagesOf("node_modules/.package-lock.json");
  return Object.entries(packagesOf("package-lock.json")).every(
    ([path, { version, optional }]) =>
      !path.startsWith("node_modules/") ||
      optional ||
      (path in installed && installed[path].version === version),
  );
}

/** @returns {void} */
export function ensureBuilt() {
  buildIfStale(ROOT, () => {
    console.error("Building…");
    npm("run", "--silent", "build");
  });
}

/**
 * Builds unless the sources and the outputs are both as the last build left them.
 * @param {string} root
 * @param {() => void} build
 * @returns {void}
 */
export function buildIfStale(root, build) {
  const stamp = join(root, BUILD_STAMP);
  // Taken first, so that an edit made during the build counts as a change.
  const sources = fingerprint(root, SOURCES);
  if (readIfThere(stamp) === sources + fingerprint(root, OUTPUTS)) return;
  build();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, sources + fingerprint(root, OUTPUTS));
}

/**
 * @param {string} root
 * @param {string[]} names
 */
function fingerprint(root, names) {
  const hash = createHash("sha256");
  const add = (/** @type {string} */ path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) hash.update(`${path} ${stats?.size} ${stats?.mtimeMs}\n`);
    else for (const name of readdirSync(path).sort()) if (!NOT_BUILT_FROM.test(name)) add(join(path, name));
  };
  for (const name of names) add(join(root, name));
  return hash.digest("hex");
}

/** @param {string} path */
function readIfThere(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
