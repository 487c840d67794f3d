// Runs one script on each JavaScript engine that a result must be the same on.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { findJsc } from "../host/desktop/machine.mjs";
import { electronBinary } from "./setup/electron-runtime.mjs";
import { findProgram } from "./setup/programs.mjs";
import { lacks } from "./setup/test-needs.mjs";

/** SpiderMonkey stands for the oldest browsers that can record: Debian 12 has that of Firefox 102. */
export type Engine = "Node" | "Electron" | "JavaScriptCore" | "SpiderMonkey";
export const ENGINES: Engine[] = lacks("jsc") ? ["Node", "Electron"] : ["Node", "Electron", "JavaScriptCore"];

function executableOf(engine: Engine): string {
  if (engine === "Node") return process.execPath;
  if (engine === "Electron") return electronBinary();
  if (engine === "SpiderMonkey") {
    const gjs = findProgram("gjs");
    if (gjs) return gjs;
    throw new Error("gjs is not on the PATH. On Debian and Ubuntu it is in gjs.");
  }
  const jsc = findJsc();
  if (jsc) return jsc;
  throw new Error("jsc is not on the PATH. On Debian and Ubuntu it is in libjavascriptcoregtk-4.0-bin.");
}

const scripts = new Map<string, string>();

/** It calls the module with the global `engineArgument`, so one bundle serves every call. */
function scriptOf(module: URL): string {
  if (scripts.has(module.href)) return scripts.get(module.href)!;
  const contents = `
    import main from ${JSON.stringify(fileURLToPath(module))};
    const write = typeof print === "function" ? print : console.log;
    (async () => ({ result: await main(engineArgument) }))()
      .catch((error) => ({ failure: error + "\\n" + error?.stack }))
      .then((outcome) => write(JSON.stringify(outcome)));`;
  const [{ text }] = buildSync({
    stdin: { contents, resolveDir: fileURLToPath(new URL(".", module)) },
    alias: { retick: fileURLToPath(new URL("../sim-core/src/index.ts", import.meta.url)) },
    bundle: true,
    write: false,
  }).outputFiles;
  scripts.set(module.href, text);
  return text;
}

/**
 * Bundles a module, calls its default export on an engine, in a new process, and gives what it returns or
 * resolves to. The argument and the result pass through JSON.
 */
export function runOnEngine<Result>(engine: Engine, module: URL, argument: unknown = null): Result {
  const folder = mkdtempSync(join(tmpdir(), "retick-engine-"));
  try {
    const script = join(folder, "script.cjs");
    writeFileSync(
      script,
      `"use strict"; const engineArgument = ${JSON.stringify(argument)};\n${scriptOf(module)}`,
    );
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };
    const output = execFileSync(executableOf(engine), [script], {
      env,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    const { result, failure } = JSON.parse(output) as { result: Result; failure?: string };
    if (failure !== undefined) throw new Error(`On ${engine}: ${failure}`);
    return result;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
