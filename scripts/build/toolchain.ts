import { build } from "esbuild";
import { NODE_BUILD, removeBuilt, toolchainEntries } from "./files.ts";

export async function buildToolchain(): Promise<void> {
  removeBuilt("dist/toolchain", ".js");
  await build({
    ...NODE_BUILD,
    entryPoints: toolchainEntries(),
    outbase: "toolchain",
    outdir: "dist/toolchain",
  });
}
