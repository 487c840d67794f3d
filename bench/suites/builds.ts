// What the build plugin costs a game: the size of its page, and the size of its replays.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { verifyReplayFile } from "retick/node";
import { retick, type RetickOptions } from "retick/vite";
import { build } from "vite";
import { formatBytes, type Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { PHASER_GAME, RAPIER_GAME } from "./builds/games.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const PACKAGES = ["phaser", "@dimforge"];
const FIVE_SECONDS = 300;
const MAX_EXTERNAL_REPLAY_BYTES = 100_000;

/** Builds a game into one script, with the plugin unless `options` is false, and gives the script's path. */
async function buildGame(
  root: string,
  files: Record<string, string>,
  options: RetickOptions | false,
): Promise<string> {
  mkdirSync(join(root, "node_modules"), { recursive: true });
  symlinkSync(CHECKOUT, join(root, "node_modules/retick"));
  for (const name of PACKAGES)
    symlinkSync(join(CHECKOUT, "node_modules", name), join(root, "node_modules", name));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  await build({
    root,
    logLevel: "error",
    plugins: [options && retick(options)],
    build: {
      rolldownOptions: {
        input: join(root, "main.js"),
        output: { entryFileNames: "main.mjs", codeSplitting: false },
      },
    },
  });
  return join(root, "dist/main.mjs");
}

async function gzippedPageBytes(root: string, options: RetickOptions | false): Promise<number> {
  return gzipSync(readFileSync(await buildGame(root, PHASER_GAME, options))).length;
}

async function recordRapier(root: string, options: RetickOptions): Promise<Uint8Array> {
  await import(pathToFileURL(await buildGame(root, RAPIER_GAME, options)).href);
  return (globalThis as unknown as { play(tickCount: number): Promise<Uint8Array> }).play(FIVE_SECONDS);
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    process.env.RETICK_HOME = pathOf("home");
    const plainBytes = await gzippedPageBytes(pathOf("plain"), false);
    const pageBytes = await gzippedPageBytes(pathOf("page"), {});
    const embedded = await recordRapier(pathOf("embedded"), {});
    const external = await recordRapier(pathOf("external"), { code: "external" });
    writeFileSync(pathOf("external.replay"), external);
    if (!(await verifyReplayFile(pathOf("external.replay"))).ok)
      throw new Error("The Rapier replay does not verify.");
    return [
      {
        work: "What a Phaser game loads to start, gzipped",
        ours: formatBytes(pageBytes),
        peer: `without the plugin ${formatBytes(plainBytes)}`,
        target: "",
      },
      {
        work: "Five seconds of Rapier, with external code",
        ours: formatBytes(external.length),
        peer: `with its code ${formatBytes(embedded.length)}`,
        target: `under ${formatBytes(MAX_EXTERNAL_REPLAY_BYTES)}`,
        met: external.length < MAX_EXTERNAL_REPLAY_BYTES,
      },
    ];
  });
