import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleSimulation } from "../../../../toolchain/bundle/index.ts";
import { configureHost, explain, loadSimulation, Replay, startRecording } from "../../index.ts";
import { realm } from "../../simulation/ambient/realm.ts";

const PACKAGES = fileURLToPath(new URL("../../../../node_modules", import.meta.url));

configureHost({ isolateGlobals: true });

/**
 * Bundles a game. `source` is game.ts, whose default export needs no name; `files` are its neighbours.
 * `here` is the line that ends in `// here`.
 */
export async function game(source, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "retick-analysis-"));
  symlinkSync(PACKAGES, join(folder, "node_modules"));
  const root = join(folder, "game");
  const all = { "game.ts": source.replace("export default {", 'export default { name: "game",'), ...files };
  let here;
  for (const [file, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
    const line = text.split("\n").findIndex((text) => text.endsWith("// here")) + 1;
    if (line > 0) here = { file, line };
  }
  const { code, sourceMap, hash } = await bundleSimulation(join(root, "game.ts")).finally(() =>
    rmSync(folder, { recursive: true }),
  );
  return { bundle: { code, sourceMap, hash }, here };
}

/** Stands in for another engine: `Math[name]` is off by a hair wherever `applies` says so. */
export async function withOtherMath(name, applies, work) {
  const { nativeMath } = realm();
  const native = nativeMath[name];
  nativeMath[name] = (...args) => native(...args) * (applies(...args) ? 1 + 2 ** -50 : 1);
  try {
    return await work();
  } finally {
    nativeMath[name] = native;
  }
}

/** Records up to a tick, or up to the step that throws. */
export async function record(
  bundle,
  { ticks = 150, input = () => null, before, simulation, ...options } = {},
) {
  const run = await startRecording(simulation ?? (await loadSimulation(bundle)), {
    keyframeEvery: 32,
    ...options,
  });
  try {
    while (run.tick < ticks) {
      before?.(run, run.tick + 1);
      run.step(input(run.tick + 1));
    }
  } catch (error) {
    if (!run.failure) throw error;
  }
  return Replay.open(await run.finish());
}

/** Records two runs, each with its own options, and explains them. */
export async function pairOf(bundle, a, b, options?) {
  return explain(await record(bundle, a), await record(bundle, b), options);
}
