import { readFileSync } from "node:fs";
import { loadSimulation, Replay, startRecording, Vec2 } from "retick";
import { beforeAll, expect, test, vi } from "vitest";
import { bundleSimulation } from "../../toolchain/bundle/index.ts";
import { Scratch } from "../testing/scratch.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);

const GAME = `class Key {}
export default {
  name: "echo",
  classes: { Key },
  init: ({ seed, config }) => ({ seed, config, seen: [] }),
  step(state, { input }) {
    if (input === "boom") throw new Error("boom");
    state.seen.push(input, input instanceof Key);
  },
};`;

async function hashesOf(name: string): Promise<unknown[]> {
  const replay = await Replay.open(readFileSync(scratch.path(name)));
  return Promise.all([0, 1, 2, 3, 4].map(async (tick) => (await replay.record(tick)).hash));
}

beforeAll(async () => {
  const simulation = await loadSimulation(await bundleSimulation(scratch.write("echo.ts", GAME)));
  const record = async (name: string, inputs: unknown[], options: object): Promise<void> => {
    const run = await startRecording(simulation, options);
    try {
      for (const input of inputs) run.step(input);
    } catch (error) {
      if (!run.failure) throw error;
    }
    scratch.write(name, (await run.finish())!);
  };
  const key = new (simulation.classes!.Key as new () => object)();
  const inputs = [-0, new Map([[1n, NaN]]), undefined, key];
  await record("keys.replay", inputs, { seed: "forest", config: { key, wind: Vec2.fromNumbers(3, 4) } });
  await record("crash.replay", [1, "boom"], {});
  await record("late.replay", [1, 2], { from: { tick: 2, state: { seen: [] } } });
});

test("record takes a replay's exact inputs, its seed and its config, also into a thread", async () => {
  // Replacing a file is what moves the recording to a thread.
  scratch.write("again.replay", "");
  const { stderr } = scratch.retick("record", "echo.ts", "--inputs", "keys.replay", "-o", "again.replay");
  expect(stderr).toContain("uses its seed and config");
  expect(await hashesOf("again.replay")).toEqual(await hashesOf("keys.replay"));
});

test("check plays the input that threw, and --seed wins over the replay's", () => {
  const { json } = scratch.retick(
    "check",
    "echo.ts",
    "--inputs",
    "crash.replay",
    "--seed",
    "9",
    "--replays",
    "found",
    "--json",
  );
  expect(json.failure).toMatchObject({ tick: 2, seed: 9, message: "boom" });
});

test("fork takes the inputs of the same ticks, which a run that starts in mid-game can give", () => {
  const forked = scratch.retick(
    "fork",
    "keys.replay",
    "--tick",
    "3",
    "--inputs",
    "late.replay",
    "-o",
    "f.replay",
    "--json",
  );
  expect(forked.json.lastTick).toBe(4);
  expect(scratch.retick("state", "f.replay", "--path", "seen[6]", "--json").json.state).toBe(2);
});

test("inputs that do not reach back to tick 1, or have a gap, are refused", () => {
  const refusalOf = (file: string): string => scratch.retick("check", "echo.ts", "--inputs", file).stderr;
  expect(refusalOf("late.replay")).toContain("it starts in mid-game, at tick 2");
  scratch.write(
    "gap.jsonl",
    [1, 2, 5].map((tick) => JSON.stringify({ tick, state: {}, input: 1 })).join("\n"),
  );
  scratch.retick("import", "gap.jsonl", "-o", "gap.replay");
  expect(refusalOf("gap.replay")).toContain("the dump lacks tick 3");
});
