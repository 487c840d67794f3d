// Plays a match of three peers in lockstep, and writes their recordings to the folder match/.
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadSimulation, startRecording } from "retick";
import { bundleSimulation, fileSink } from "retick/node";
import type { Game, Move } from "./game.ts";

const SETTINGS = { ann: { sparks: true }, bob: { sparks: true }, cy: { sparks: false } };

/** Each player chases a coin of their own, where their own screen shows it. */
function chase({ foxes, coins }: Game, seat: number): Move {
  const [fox, coin] = [foxes[seat], coins[seat]];
  return { run: Math.sign(coin.x - fox.x), jump: Math.abs(coin.x - fox.x) < 20 && coin.y < fox.y - 8 };
}

const bundle = await bundleSimulation(fileURLToPath(new URL("simulation.ts", import.meta.url)));
mkdirSync("match", { recursive: true });
const runs = [];
for (const [name, config] of Object.entries(SETTINGS)) {
  const sink = fileSink(`match/${name}.replay`);
  runs.push(await startRecording(await loadSimulation(bundle), { seed: 2024, config, sink }));
}
while (runs[0].tick < 1200) {
  const moves = runs.map((run, seat) => chase(run.state as Game, seat));
  for (const run of runs) run.step(moves);
}
for (const run of runs) await run.finish();
