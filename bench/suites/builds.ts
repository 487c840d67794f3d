// What the build plugin costs a game: the size of its page, and the size of its replays.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright";
import { Replay } from "retick";
import { verifyReplayFile } from "retick/node";
import { retick, type RetickOptions } from "retick/vite";
import { build, preview } from "vite";
import { findChromium } from "../../scripts/setup/system-packages.mjs";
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

async function playInChromium(root: string): Promise<Uint8Array> {
  writeFileSync(join(root, "dist/index.html"), '<script type="module" src="main.mjs"></script>');
  const server = await preview({ root, logLevel: "error", preview: { host: "127.0.0.1", port: 0 } });
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls!.local[0]);
    return await page.evaluate<Uint8Array>(`play(${FIVE_SECONDS})`);
  } finally {
    await browser.close();
    await server.close();
  }
}

/** Rapier reads the clock 32 times a step. Node's is so fine that each reading differs, and costs bytes. */
async function playInNode(root: string): Promise<Uint8Array> {
  await import(pathToFileURL(join(root, "dist/main.mjs")).href);
  return (globalThis as unknown as { play(tickCount: number): Promise<Uint8Array> }).play(FIVE_SECONDS);
}

async function rapierRow(
  host: string,
  play: typeof playInNode,
  pathOf: (name: string) => string,
): Promise<Row> {
  const embedded = await play(pathOf("embedded"));
  const external = await play(pathOf("external"));
  writeFileSync(pathOf("external.replay"), external);
  if (!(await verifyReplayFile(pathOf("external.replay"))).ok)
    throw new Error(`The replay from ${host} does not verify.`);
  // Slow steps get more keyframes, so the size follows the machine's speed.
  const replay = await Replay.open(external);
  const keyframes = `${replay.keyframeTicks.length} keyframes of ${formatBytes(replay.sizeByChunkType().keyframe)} in all`;
  return {
    work: `Five seconds of Rapier in ${host}, with external code`,
    ours: `${formatBytes(external.length)}, with ${keyframes}`,
    peer: `with its code ${formatBytes(embedded.length)}`,
    target: `under ${formatBytes(MAX_EXTERNAL_REPLAY_BYTES)}`,
    met: external.length < MAX_EXTERNAL_REPLAY_BYTES,
  };
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    process.env.RETICK_HOME = pathOf("home");
    const plainBytes = await gzippedPageBytes(pathOf("plain"), false);
    const pageBytes = await gzippedPageBytes(pathOf("page"), {});
    await buildGame(pathOf("embedded"), RAPIER_GAME, {});
    await buildGame(pathOf("external"), RAPIER_GAME, { code: "external" });
    return [
      {
        work: "What a Phaser game loads to start, gzipped",
        ours: formatBytes(pageBytes),
        peer: `without the plugin ${formatBytes(plainBytes)}`,
        target: "",
      },
      await rapierRow("Chromium", playInChromium, pathOf),
      await rapierRow("Node", playInNode, pathOf),
    ];
  });
