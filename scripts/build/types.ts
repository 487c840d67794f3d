import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { CompilerOptions } from "typescript";
import { filesUnder, removeBuilt, ROOT, STANDALONE_ENTRY, toolchainEntries } from "./files.ts";

/** Checking is left to `npm run typecheck`, which keeps the build quick. */
async function emitDeclarations(config: string, entries: string[], extra: CompilerOptions): Promise<void> {
  const { default: ts } = await import("typescript");
  const overrides = {
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    // A member of a public type with this JSDoc tag is left out, and so is not part of the API.
    stripInternal: true,
    ...extra,
  };
  const parsed = ts.getParsedCommandLineOfConfigFile(join(ROOT, config), overrides, {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic: () => undefined,
  });
  if (!parsed) throw new Error(`${config} cannot be read.`);
  const { diagnostics } = ts.createProgram(entries, parsed.options).emit();
  if (diagnostics.length > 0) {
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(parsed.options)));
  }
}

/**
 * Node can `require` our ES modules, but under `module: "node16"` TypeScript lets CommonJS import only
 * types that are CommonJS themselves. A package.json beside a copy makes them so.
 */
function copyTypesForCommonJs(): void {
  const folder = join(ROOT, "dist/commonjs-types");
  rmSync(folder, { recursive: true, force: true });
  for (const file of ["sim-core/dist", "dist/toolchain"].flatMap(filesUnder))
    if (file.endsWith(".d.ts")) cpSync(file, join(folder, relative(ROOT, file)));
  const manifest = {
    name: "retick",
    type: "commonjs",
    exports: { ".": "./sim-core/dist/index.d.ts" },
    imports: { "#internal": "./sim-core/dist/internal.d.ts" },
  };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
}

export async function buildTypes(): Promise<void> {
  removeBuilt("sim-core/dist", ".d.ts");
  removeBuilt("dist/toolchain", ".d.ts");
  const coreEntries = ["index.ts", "capture.ts", "internal.ts"].map((name) =>
    join(ROOT, "sim-core/src", name),
  );
  await emitDeclarations("sim-core/tsconfig.json", coreEntries, {});
  // Without `paths`, "retick" resolves to the declarations that were just written.
  await emitDeclarations("tsconfig.json", [...toolchainEntries(), STANDALONE_ENTRY], {
    paths: {},
    rootDir: join(ROOT, "toolchain"),
    outDir: join(ROOT, "dist/toolchain"),
  });
  copyTypesForCommonJs();
}
