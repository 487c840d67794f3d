import { readFileSync, statSync } from "node:fs";
import { assetPathOf } from "../toolchain/node/assets.ts";

const ASKS_FOR_ASSETS = /\basset(Text)?\b/;
const QUOTED_FILE_NAME = /(?<=["'`])[^"'`\n\0]{1,200}\.\w{1,10}(?=["'`])/g;

/**
 * The files that a simulation may ask for with `ctx.asset`, by name. Only running it would tell for sure, so
 * these are the files whose names stand whole, in quotes, in its sources.
 */
export function findNamedAssets(simulationPath: string, sourcePaths: string[]): Map<string, string> {
  const sources = sourcePaths.map((path) => readFileSync(path, "utf8")).join("\n");
  const names = ASKS_FOR_ASSETS.test(sources) ? (sources.match(QUOTED_FILE_NAME) ?? []) : [];
  const paths = names.map((name) => [name, assetPathOf(simulationPath, name)] as const);
  return new Map(paths.filter(([, path]) => !sourcePaths.includes(path) && isFile(path)));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
