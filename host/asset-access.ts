import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { RetickError } from "retick";
import { assetPathOf } from "../toolchain/node/assets.ts";

/** The nearest folder with a package.json, or else the simulation's own. */
function projectFolderOf(simulationPath: string): string {
  const own = dirname(realpathSync(simulationPath));
  for (let folder = own; ; folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
    if (dirname(folder) === folder) return own;
  }
}

/**
 * The file that the page may have as an asset. A name can come from a stranger's config or inputs, and the file
 * goes into a replay that may be sent back. So a name that the code does not spell out must stay in the project,
 * and out of its hidden files.
 */
export function allowedAssetPath(simulationPath: string, code: string, name: string): string {
  const path = assetPathOf(simulationPath, name);
  const inProject = relative(projectFolderOf(simulationPath), path);
  const isInside = !isAbsolute(inProject) && !inProject.split(sep).some((part) => part.startsWith("."));
  if (isInside || code.includes(JSON.stringify(name))) return path;
  throw new RetickError(
    "bad-input",
    `The asset "${name}" is hidden or outside the simulation's project. The app reads such a file only if its full name appears as a string in the code.`,
  );
}
