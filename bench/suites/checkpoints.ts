// What checkpoints cost at the extremes: a very long run, and a very large bundle.
import { createRequire } from "node:module";
import { readFile } from "node:fs/promises";
import { parseExpressionAt } from "acorn";
import { Replay } from "retick";
import { exposedCodeOf } from "../../sim-core/src/instrument/exposed-code.ts";
import { formatBytes, formatMs, measureAsync, type Row, sink } from "../measure.ts";
import { memoryRow, passThrough, recordExample, TEN_MINUTES } from "./checkpoints/going-back.ts";

async function measureRewriting(): Promise<Row> {
  const phaser = await readFile(createRequire(import.meta.url).resolve("phaser"), "utf8");
  const code = `(async function () {${phaser}\n})`;
  const ms = await measureAsync(async () => (sink.value = exposedCodeOf({ code, hash: "" })), 1);
  const parseMs = await measureAsync(async () => parseExpressionAt(code, 0, { ecmaVersion: "latest" }), 1);
  return {
    work: `Rewriting Phaser, ${formatBytes(code.length)}`,
    ours: formatMs(ms),
    ...{ peer: `parsing it with acorn: ${formatMs(parseMs)}`, target: "2 s for 6 MB", met: ms <= 2000 },
  };
}

export default async (): Promise<Row[]> => {
  const rewriting = await measureRewriting();
  const replay = await Replay.open(await recordExample("box2d.ts", 10 * TEN_MINUTES, 60));
  const { player, bytes } = await passThrough(replay);
  if (player.frame.notices.length > 0) throw new Error(player.frame.notices.join(" "));
  return [rewriting, memoryRow("Memory of the player after 100 minutes of box2d-wasm", bytes)];
};
