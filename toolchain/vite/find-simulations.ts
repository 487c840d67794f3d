import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AmbientPolicy } from "retick";

const SKIPPED_FOLDER = /^(\.|node_modules$|dist$|public$)/;
const MODULE_FILE = /(?<!\.(test|spec|d))\.m?[jt]s$/;
const DEFINITION = /\bdefineSimulation\s*[<(]/;
const DEFAULT_EXPORT = /^export default\b|\bas default\b/m;
const POLICY = /^[^/*\n]*\bambient\s*:\s*["'](record|portable|forbid)["']/m;

/** The files under a folder whose default export is a `defineSimulation`. */
export function findSimulationFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return SKIPPED_FOLDER.test(entry.name) ? [] : findSimulationFiles(path);
    const text = entry.isFile() && MODULE_FILE.test(entry.name) ? readFileSync(path, "utf8") : "";
    return DEFINITION.test(text) && DEFAULT_EXPORT.test(text) ? [path] : [];
  });
}

/** The policy as the file spells it out. If that misleads, `attachBundle` says which option to give. */
export function policyWrittenIn(file: string): AmbientPolicy {
  return (POLICY.exec(readFileSync(file, "utf8"))?.[1] as AmbientPolicy | undefined) ?? "record";
}
