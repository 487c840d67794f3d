// 64 files of an hour each, of which three lose an input at different times. The 61 that agree are copies of one
// recording, since recording each would take minutes; every file is still read on its own.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { groupRuns } from "#internal";
import {
  compareReplays,
  explainMatch,
  loadSimulation,
  type MatchRun,
  Random,
  type SimulationBundle,
  startRecording,
  verifyReplay,
} from "retick";
import { bundleSimulation, openReplayFile } from "retick/node";
import { formatMs, measureAsync, type Row } from "../measure.ts";

const RUN_COUNT = 64;
const TICK_COUNT = 216_000;
/** By run. */
const LOST_TICKS = new Map([
  [3, 140],
  [40, 100_000],
  [63, 215_000],
]);

async function record(bundle: SimulationBundle, lostTick?: number): Promise<Uint8Array> {
  const run = await startRecording(await loadSimulation(bundle), { seed: 7 });
  const keys = new Random(1);
  for (let push = 1; run.tick < TICK_COUNT;) {
    if (keys.nextInt(10) === 0) push = 1 + keys.nextInt(9);
    run.step({ push: run.tick + 1 === lostTick ? 0 : push });
  }
  return run.finish();
}

async function measureOn(paths: string[], work: (runs: MatchRun[]) => Promise<unknown>): Promise<number> {
  return measureAsync(async () => {
    const files = await Promise.all(paths.map((path) => openReplayFile(path)));
    await work(files.map(({ replay }, at) => ({ name: `p${at}`, replay })));
    for (const { close } of files) close();
  }, 1);
}

export default async (): Promise<Row[]> => {
  const folder = mkdtempSync(join(tmpdir(), "retick-bench-"));
  try {
    const bundle = await bundleSimulation(fileURLToPath(new URL("match/tug.ts", import.meta.url)));
    const sound = await record(bundle);
    const paths = Array.from({ length: RUN_COUNT }, (_, run) => join(folder, `p${run}.replay`));
    for (const [run, path] of paths.entries())
      writeFileSync(path, LOST_TICKS.has(run) ? await record(bundle, LOST_TICKS.get(run)) : sound);

    const explainMs = await measureOn(paths, async (runs) => {
      const { splits } = await explainMatch(runs);
      const found = splits.flatMap(({ runs, tick, explanation }) =>
        explanation.culprits.length > 0 ? [runs, tick] : [],
      );
      if (String(found) !== String([...LOST_TICKS])) throw new Error(`explainMatch gave ${String(found)}.`);
    });
    const groupMs = await measureOn(paths, groupRuns);
    const pairwiseMs = await measureOn(paths, async ([first, ...others]) => {
      for (const { replay } of others) await compareReplays(first.replay, replay);
    });
    const replayMs = await measureOn(paths.slice(0, 1), ([{ replay }]) => verifyReplay(replay));
    return [
      {
        work: "explain, 64 runs of an hour with three splits",
        ours: formatMs(explainMs),
        peer: `replaying one of them: ${formatMs(replayMs)}`,
        target: "10 s",
        met: explainMs <= 10_000,
      },
      {
        work: "only grouping them by their hashes",
        ours: formatMs(groupMs),
        peer: `\`compareReplays\` of each with the first: ${formatMs(pairwiseMs)}`,
        target: "",
      },
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};
