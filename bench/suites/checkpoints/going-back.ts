// Going back in ten minutes of an example that no snapshot restores, beside replaying it from tick 0.
import { writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { loadSimulation, Player, Random, Replay, startRecording, verifyReplay } from "retick";
import { DesktopApp } from "../../../e2e/support/desktop-app.ts";
import { bundleExample } from "../../../scripts/samples/examples.ts";
import { ensureDisplay } from "../../../scripts/setup/display.mjs";
import { formatBytes, formatMs, formatRatio, measureAsync, type Row } from "../../measure.ts";
import { inScratchFolder, retainedBytes } from "../../workloads/process.ts";
import { type Move, timeMoves } from "../app/in-page.ts";
import { openReplays, timesRow } from "../app/moves.ts";

export const TEN_MINUTES = Number(process.env.RETICK_BENCH_TICKS ?? 36_000);
const SEEK_COUNT = 100;
const STEP_BACK_COUNT = 400;
const TIMED_STEP_COUNT = 600;

export async function recordExample(file: string, tickCount: number, hashEvery = 1): Promise<Uint8Array> {
  const run = await startRecording(await loadSimulation(await bundleExample(file)), { seed: 1, hashEvery });
  while (run.tick < tickCount) run.step(run.botInput());
  return run.finish();
}

/** Gives the player at the last tick, the time that it took to get there, and the memory that it then holds. */
export async function passThrough(replay: Replay): Promise<{ player: Player; ms: number; bytes: number }> {
  // The WebAssembly memory of earlier runs is freed only some time after a collection.
  retainedBytes();
  await setTimeout(500);
  const bytesBefore = retainedBytes();
  const player = await Player.open(replay, { liveState: false, draw: true });
  const ms = await measureAsync(() => player.seek(replay.lastTick), 1);
  return { player, ms, bytes: retainedBytes() - bytesBefore };
}

export function memoryRow(work: string, bytes: number): Row {
  return { work, ours: formatBytes(bytes), peer: "", target: "512 MB", met: bytes <= 512e6 };
}

/** The game's own step, with next to no hashing. */
async function measureStep(file: string): Promise<number> {
  const simulation = await loadSimulation(await bundleExample(file));
  const run = await startRecording(simulation, { seed: 1, hashEvery: 1e6, keyframeEvery: 1e6 });
  const play = (): void => {
    for (let count = 0; count < TIMED_STEP_COUNT; count++) run.step(run.botInput());
  };
  return (await measureAsync(async () => play(), 3)) / TIMED_STEP_COUNT;
}

async function measureLibrary(bytes: Uint8Array, stepMs: number): Promise<Row[]> {
  const replay = await Replay.open(bytes);
  const verifyMs = await measureAsync(() => verifyReplay(replay), 1);
  const pass = await passThrough(replay);
  const { player } = pass;
  const random = new Random(1);
  const seeksMs: number[] = [];
  while (seeksMs.length < SEEK_COUNT)
    seeksMs.push(await measureAsync(() => player.seek(random.nextInt(replay.lastTick)), 1));
  if (player.frame.notices.length > 0) throw new Error(player.frame.notices.join(" "));
  const peer = `verifying from tick 0: ${formatMs(verifyMs)}`;
  return [
    {
      work: "The first pass, with rewriting",
      ours: `${formatMs(pass.ms)}, ${formatRatio(pass.ms / verifyMs)} the time`,
      ...{ peer, target: "at most 1.5×", met: pass.ms <= 1.5 * verifyMs },
    },
    { ...timesRow("Far seek after it", seeksMs, Math.max(100, 30 * stepMs)), peer },
    memoryRow("Memory of the player with its checkpoints", pass.bytes),
  ];
}

async function measureApp(
  bytes: Uint8Array,
  stepMs: number,
  pathOf: (name: string) => string,
): Promise<Row[]> {
  await writeFile(pathOf("run.replay"), bytes);
  const app = await DesktopApp.launch([], { userData: pathOf("user-data") });
  try {
    const pictureMs = await openReplays(app, pathOf("run.replay"));
    await app.page.getByText("Checkpoints 100%").waitFor({ timeout: 0 });
    const timesOf = (move: Move, count: number): Promise<number[]> =>
      app.page.evaluate(timeMoves, { move, count });
    const peer = `one step of the game: ${formatMs(stepMs)}`;
    return [
      { work: "The first picture in the app", ours: formatMs(pictureMs), peer: "", target: "" },
      {
        ...timesRow("Far seek in the app", await timesOf("far", SEEK_COUNT), Math.max(100, 30 * stepMs)),
        peer,
      },
      {
        ...timesRow(
          "Step back in the app",
          await timesOf("stepBack", STEP_BACK_COUNT),
          Math.max(16, 2 * stepMs),
        ),
        peer,
      },
    ];
  } finally {
    await app.close();
  }
}

export async function measureGoingBack(file: string): Promise<Row[]> {
  const stepMs = await measureStep(file);
  const bytes = await recordExample(file, TEN_MINUTES);
  const rows = await measureLibrary(bytes, stepMs);
  const stopDisplay = await ensureDisplay();
  const inApp = await inScratchFolder((pathOf) => measureApp(bytes, stepMs, pathOf)).finally(stopDisplay);
  return [...rows, ...inApp];
}
