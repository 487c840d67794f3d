// What recording adds to a game's download.
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

export const RECORDER_BUDGET_BYTES = 30_000;

const GAME = `
  import { defineSimulation } from "retick";
  export const game = defineSimulation({ name: "game", init: () => ({ n: 0 }), step(state) { state.n++; } });`;

export interface DownloadCost {
  gameBytes: number;
  addedBytes: number;
  /** Minified, before gzip, by the path of each source file. */
  bytesByFile: Record<string, number>;
}

function bundle(contents: string): { gzippedBytes: number; bytesByFile: Record<string, number> } {
  const root = fileURLToPath(new URL("..", import.meta.url));
  const { outputFiles, metafile } = buildSync({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    alias: { retick: "./sim-core/src/index.ts" },
    bundle: true,
    minify: true,
    format: "esm",
    metafile: true,
    write: false,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  const sizes = Object.entries(inputs).map(([path, { bytesInOutput }]) => [path, bytesInOutput] as const);
  return {
    gzippedBytes: gzipSync(outputFiles[0].contents).length,
    bytesByFile: Object.fromEntries(sizes.filter(([, byteLength]) => byteLength > 0)),
  };
}

/** For a game that uses nothing else of the library, which is the most that the function can add. */
export function gzippedCostOf(name: string): DownloadCost {
  const gameBytes = bundle(GAME).gzippedBytes;
  const { gzippedBytes, bytesByFile } = bundle(`${GAME} export { ${name} } from "retick";`);
  return { gameBytes, addedBytes: gzippedBytes - gameBytes, bytesByFile };
}
