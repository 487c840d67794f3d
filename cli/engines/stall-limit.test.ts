// The limit's clock is fake, and moves only when the simulation prints, so the machine's load does not matter.
import { attachCode, loadSimulation, Replay, startRecording } from "retick";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { bundleSimulation } from "../../toolchain/bundle/index.ts";
import { openFileSource, shareFile } from "../../toolchain/node/file-source.ts";
import { JobRunner } from "../program/job-runner.ts";
import { Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

vi.mock("../program/terminal.ts", () => ({
  notice: () => undefined,
  writeError: (seconds: string) => vi.advanceTimersByTime(Number(seconds) * 1000),
}));
// The thread's entry exists only in the build.
vi.mock("node:worker_threads", async (importOriginal) => {
  const threads = await importOriginal<typeof import("node:worker_threads")>();
  class Worker extends threads.Worker {
    constructor(_: URL, options: object) {
      super(new URL("../../dist/cli/worker.js", import.meta.url), options);
    }
  }
  return { ...threads, Worker };
});

const scratch = new Scratch();
const TICKS = 4;

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

/** Re-simulates a stranger's replay, whose code is padded to at least `codeLength`, with no --time-limit. */
async function runInSandbox(step: string, codeLength = 0) {
  const run = await startRecording(
    await loadSimulation(await bundleSimulation(scratch.write("quick.ts", walker()))),
  );
  while (run.tick < TICKS) run.step(null);
  const bundle = await bundleSimulation(scratch.write("slow.ts", walker({ step })));
  const bytes = await attachCode(await run.finish(), { ...bundle, code: bundle.code.padEnd(codeLength) });
  const source = openFileSource(scratch.write("run.replay", bytes));
  onTestFinished(() => source.close());
  const runner = new JobRunner({
    replayPaths: ["run.replay"],
    replayFiles: [shareFile(source)],
    replays: [await Replay.open(source)],
    isTrusted: false,
    noteInput: () => undefined,
  });
  return runner.run("state", { tick: TICKS - 1, path: "" }, { onProgress: () => undefined });
}

test("slow steps may together take longer than the limit", async () => {
  // Progress is reported at most every 50 ms of real time, which this loop outlasts on any machine.
  const step = "for (let count = 0; count < 5e6; count++); console.log(19);";
  expect(await runInSandbox(step)).toMatchObject({ status: "verified" });
});

test.each([
  [20, 0],
  [45, 1.5e6],
])("an endless step is stopped after %d s, in code that is padded to %d bytes", (seconds, codeLength) =>
  expect(runInSandbox("for (;;) console.log(1);", codeLength)).rejects.toThrow(
    `made no progress for ${seconds} s`,
  ),
);
