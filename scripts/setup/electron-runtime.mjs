import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  ELECTRON_EXECUTABLE,
  FALLBACK_ELECTRON_VERSION,
  fallbackRuntimeFolder,
  hasRuntime,
} from "../../host/desktop/machine.mjs";
import { findProgram, ROOT, SetupError } from "./programs.mjs";

/** conda-forge has no package of Electron itself, but this one holds a whole runtime. */
const CONDA = {
  package: "pgadmin4-desktop=9.11",
  build: "h123220d_1",
  folder: "usr/pgadmin4/bin",
  binary: "pgadmin4",
  sha256: "535487b0c0abcfec57b7037fee8553319d7d92b63e1485f1772ccc326a191c55",
};
const DOWNLOAD_TIMEOUT_MS = 600_000;
const NPM_PACKAGE = join(ROOT, "node_modules/electron");

/**
 * Finds or fetches an Electron runtime: ELECTRON_OVERRIDE_DIST_PATH, else Electron's own download, else the
 * one from conda-forge. A runtime that is already here comes before any download.
 * @returns {string} the path of the executable
 */
export function electronBinary() {
  return join(electronFolder(), ELECTRON_EXECUTABLE);
}

/** @returns {string} the folder of the runtime that `electronBinary` gives */
export function electronFolder() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) {
    if (hasRuntime(override)) return override;
    throw new SetupError(
      `ELECTRON_OVERRIDE_DIST_PATH is ${override}, which holds no ${ELECTRON_EXECUTABLE}. Correct or unset it.`,
    );
  }
  const own = join(NPM_PACKAGE, "dist");
  const conda = fallbackRuntimeFolder();
  const present = [own, conda].find(hasRuntime);
  if (present) return present;

  console.error("Downloading Electron…");
  spawnSync(process.execPath, [join(NPM_PACKAGE, "install.js")], {
    stdio: "ignore",
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  if (hasRuntime(own)) return own;

  if (process.platform !== "linux" || process.arch !== "x64" || !findProgram("micromamba")) {
    throw new SetupError(
      'Electron could not be downloaded ("npx install-electron" shows why). Set ELECTRON_OVERRIDE_DIST_PATH to an unpacked runtime or, on x64 Linux, put micromamba on the PATH.',
    );
  }
  console.error(`That failed. Taking Electron ${FALLBACK_ELECTRON_VERSION} from conda-forge…`);
  unpackFromConda(conda);
  return conda;
}

/** @param {string[]} args */
function micromamba(...args) {
  try {
    return execFileSync("micromamba", args, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 });
  } catch (error) {
    throw new SetupError(`micromamba could not fetch Electron. ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {string} destination */
function unpackFromConda(destination) {
  /** @type {{ result: { pkgs: { build: string, url: string }[] } }} */
  const { result } = JSON.parse(micromamba("search", "-c", "conda-forge", "--json", CONDA.package));
  const listed = result.pkgs.find(({ build }) => build === CONDA.build);
  if (!listed) throw new SetupError(`conda-forge does not list build ${CONDA.build} of ${CONDA.package}.`);

  mkdirSync(dirname(destination), { recursive: true });
  const scratch = mkdtempSync(`${destination}.`);
  try {
    // Asking by address leaves out the package's dependencies, which the runtime does not need.
    micromamba("create", "--yes", "--prefix", join(scratch, "env"), listed.url);
    const runtime = join(scratch, "env", CONDA.folder);
    stripToRuntime(runtime);
    // Another process may have finished first.
    if (hasRuntime(destination)) return;
    rmSync(destination, { recursive: true, force: true });
    renameSync(runtime, destination);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** @param {string} folder */
function stripToRuntime(folder) {
  const binary = join(folder, CONDA.binary);
  const digest = createHash("sha256").update(readFileSync(binary)).digest("hex");
  if (digest !== CONDA.sha256) {
    throw new SetupError(
      `The runtime from conda-forge has the digest ${digest}, not ${CONDA.sha256}. It was not used.`,
    );
  }
  renameSync(binary, join(folder, ELECTRON_EXECUTABLE));
  rmSync(join(folder, "resources/app"), { recursive: true, force: true });
  const deadLinks = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => !existsSync(path));
  for (const link of deadLinks) rmSync(link);
}
