import { chmodSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { NODE_BUILD, removeBuilt, ROOT } from "./files.ts";

export async function buildCli(): Promise<void> {
  removeBuilt("dist/cli", ".js");
  await build({ ...NODE_BUILD, entryPoints: ["cli/retick.ts"], outdir: "dist/cli" });
  chmodSync(join(ROOT, "dist/cli/retick.js"), 0o755);
}
