// What checkpoints cost at the extremes: a very long run, and a very large bundle.
import { createRequire } from "node:module";
import { writeFile } from "node:fs/promises";
import { parseExpressionAt } from "acorn";
import { Replay } from "retick";
import { exposedCodeOf } from "../../sim-core/src/instrument/exposed-code.ts";
import { bundleSimulation } from "../../toolchain/bundle/index.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { formatBytes, formatMs, measureAsync, type Row, sink } from "../measure.ts";
import { memoryRow, passThrough, recordExample, TEN_MINUTES } from "./checkpoints/going-back.ts";

async function measureRewriting(pathOf: (name: string) => string): Promise<Row> {
  const phaser = JSON.stringify(createRequire(import.meta.url).resolve("phaser"));
  await writeFile(pathOf("game.js"), `import Phaser from ${phaser}; export default { init: () => Phaser };`);
  const { code } = await bundleSimulation(pathOf("game.js"));
  const ms = await measureAsync(async () => (sink.value = exposedCodeOf({ code, hash: "" })), 1);
  const parseMs = await measureAsync(async () => parseExpressionAt(code, 0, { ecmaVersion: "latest" }), 1);
  return {
    work: `Rewriting a bundle of Phaser, ${formatBytes(code.length)}`,
    ours: formatMs(ms),
    ...{ peer: `parsing it with acorn: ${formatMs(parseMs)}`, target: "2 s for 6 MB", met: ms <= 2000 },
  };
}

export default async (): Promise<Row[]> => {
  const rewriting = await inScratchFolder(measureRewriting);
  const replay = await Replay.open(await recordExample("box2d.ts", 10 * TEN_MINUTES, 60));
  const { player, bytes } = await passThrough(replay);
  if (player.frame.notices.length > 0) throw new Error(player.frame.notices.join(" "));
  return [rewriting, memoryRow("Memory of the player after 100 minutes of box2d-wasm", bytes)];
};
