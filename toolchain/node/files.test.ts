import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadSimulation, Player, startRecording } from "retick";
import { expect, test, vi } from "vitest";
import { lacks } from "../../scripts/setup/test-needs.mjs";
import { Scratch } from "../../cli/testing/scratch.ts";
import { walker } from "../../cli/testing/simulations.ts";
import { packageRoot } from "../bundle/index.ts";
import { bundleSimulation, fileSink, findReplayFiles, openReplayFile, verifyReplayFile } from "./index.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);
const simulationFile = scratch.write("suite/walker.ts", walker());

/** Runs a game loop that never yields, in a process of its own, on the built package. */
function runGame(file: string, loop: string, shellSetup = ""): ReturnType<typeof spawnSync> {
  const entry = (path: string): string => JSON.stringify(pathToFileURL(join(packageRoot(), path)));
  scratch.write(
    "game.mjs",
    `import { startRecording } from ${entry("sim-core/dist/index.js")};
    import { fileSink } from ${entry("dist/toolchain/node/index.js")};
    const simulation = { name: "count", init: () => ({ n: 0 }), step: (state) => void state.n++ };
    const run = await startRecording(simulation, { sink: fileSink("${file}") });
    ${loop}`,
  );
  const options = { cwd: scratch.folder, encoding: "utf8" } as const;
  return spawnSync("sh", ["-c", `${shellSetup} exec "$0" game.mjs`, process.execPath], options);
}

async function factsOf(file: string): Promise<{ complete: boolean; lastTick: number }> {
  const { replay, close } = await openReplayFile(scratch.path(file));
  close();
  return replay;
}

test("a recording goes to a file, plays from it and verifies against a simulation file", async () => {
  const file = scratch.path("suite/run.replay");
  const run = await startRecording(await loadSimulation(await bundleSimulation(simulationFile)), {
    sink: fileSink(file),
  });
  for (let tick = 0; tick < 100; tick++) run.step({ dx: 2 });
  await run.finish();

  const { replay, close } = await openReplayFile(file);
  expect((await Player.open(replay, { tick: 70 })).state).toMatchObject({ x: 140 });
  close();
  expect(findReplayFiles(scratch.path("suite"))).toEqual([file]);
  expect(await verifyReplayFile(file, simulationFile)).toMatchObject({ ok: true, verifiedTickCount: 100 });
  const changed = scratch.write("changed.ts", walker({ step: "if (tick === 9) state.x++;" }));
  expect(await verifyReplayFile(file, changed)).toMatchObject({ ok: false, mismatch: { tick: 9 } });
});

test.skipIf(lacks("posix"))("kill -9 loses at most a second of play", async () => {
  const { signal } = runGame(
    "killed.replay",
    'while (run.tick < 1000) run.step(); process.kill(process.pid, "SIGKILL");',
  );
  const { complete, lastTick } = await factsOf("killed.replay");
  expect([signal, complete]).toEqual(["SIGKILL", false]);
  expect(lastTick).toBeGreaterThanOrEqual(940);
});

test.skipIf(lacks("posix"))(
  "a disk that takes no more is reported once, the game goes on, and the file opens",
  async () => {
    const loop = "while (run.tick < 20000) run.step(); await run.finish(); console.log(run.state.n);";
    const { stdout, stderr } = runGame("full.replay", loop, "ulimit -f 16;");
    expect([stdout, stderr]).toEqual([
      "20000\n",
      expect.stringMatching(/^[^\n]*Cannot write full\.replay[^\n]*\n$/),
    ]);
    expect((await factsOf("full.replay")).lastTick).toBeGreaterThan(500);
  },
);
