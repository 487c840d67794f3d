import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { assetsBeside } from "../../toolchain/node/assets.ts";
import { writeFileSafely } from "../../toolchain/node/safe-write.ts";
import { bundleExample, REPLAYS } from "../samples/examples.ts";
import { recordRun } from "../samples/record-run.ts";
import { filesUnder, ROOT } from "./files.ts";

const LIBRARIES = [
  "rapier.ts",
  "box2d.ts",
  "matter.ts",
  "planck.ts",
  "bitecs.ts",
  "nes/nes.ts",
  "crates/crates.ts",
  "platformer/platformer.ts",
];
const SOURCE_FOLDERS = [
  "sim-core/src",
  "toolchain/bundle",
  "scripts/samples",
  "examples/nes",
  "examples/crates",
  "examples/platformer",
  "toolchain/phaser",
];

function changedAtMs(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** These recordings embed other people's libraries, so they are built and never committed. */
export async function buildSamples(): Promise<void> {
  const sources = [...SOURCE_FOLDERS.flatMap(filesUnder), join(ROOT, "package-lock.json")];
  const sourcesMs = Math.max(...sources.map(changedAtMs));
  for (const library of LIBRARIES) {
    const target = join(REPLAYS, `library-${basename(library, ".ts")}.replay`);
    if (changedAtMs(target) > Math.max(sourcesMs, changedAtMs(join(ROOT, "examples", library)))) continue;
    const plan = { bundle: await bundleExample(library), seed: 1, tickCount: 900 };
    const { bytes } = await recordRun(plan, assetsBeside(join(ROOT, "examples", library)));
    writeFileSafely(target, bytes);
  }
}
