import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { lacks } from "../../scripts/setup/test-needs.mjs";
import { RETICK, Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();
const WAIT = { timeout: 120_000, interval: 10 };
scratch.write("endless.ts", walker({ step: 'if (tick === 200) { console.log("stuck"); for (;;); }' }));

function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [RETICK, ...args], {
    cwd: scratch.folder,
    env: { ...scratch.env, ...env },
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, stderr }));
  const printed = (text: string) => vi.waitFor(() => expect(stderr).toContain(text), WAIT);
  return { child, ended, printed };
}

test.skipIf(lacks("posix")).each([
  ["SIGINT", "v8"],
  ["SIGTERM", "v8"],
  ["SIGHUP", "quickjs"],
])("%s in an endless step on %s leaves the old file, and no other", async (signal, engine) => {
  scratch.write(`${signal}/run.replay`, "precious");
  const { child, ended, printed } = start([
    "record",
    "endless.ts",
    "--engine",
    engine,
    "-o",
    `${signal}/run.replay`,
  ]);
  await printed("stuck").finally(() => child.kill(signal));
  expect(await ended).toMatchObject({ signal });
  expect(readdirSync(scratch.path(signal))).toEqual(["run.replay"]);
  expect(scratch.read(`${signal}/run.replay`)).toBe("precious");
});

test.skipIf(lacks("posix"))("Ctrl+C in an endless step leaves a new file with the ticks so far", async () => {
  const { child, ended, printed } = start(["record", "endless.ts", "-o", "new.replay"]);
  await printed("stuck").finally(() => child.kill("SIGINT"));
  expect(await ended).toMatchObject({ signal: "SIGINT" });
  expect(scratch.retick("info", "new.replay", "--json").json.ticks).toBeGreaterThan(100);
});

test.skipIf(lacks("posix"))(
  "a signal while a whole file is being written leaves that file, and no other",
  async () => {
    scratch.write("plain.ts", walker());
    scratch.retick("record", "plain.ts", "--ticks", "2", "-o", "plain.replay");
    scratch.write("report/info.txt", "old");
    const preload = scratch.write(
      "interrupt.cjs",
      'require("fs").fsyncSync = () => process.kill(process.pid, "SIGINT"); require("module").syncBuiltinESMExports();',
    );
    await start(["info", "plain.replay", "-o", "report/info.txt"], { NODE_OPTIONS: `--require "${preload}"` })
      .ended;
    expect(readdirSync(scratch.path("report"))).toEqual(["info.txt"]);
    expect(scratch.read("report/info.txt")).toContain("walker");
  },
);

test.skipIf(lacks("posix") || lacks("jsc"))("a signal ends jsc and removes its folder", async () => {
  mkdirSync(scratch.path("temporary"));
  scratch.write("chatty.ts", walker({ step: 'console.log("running");' }));
  const args = ["record", "chatty.ts", "--ticks", "1000000000", "--engine", "jsc", "-o", "jsc.replay"];
  const { child, ended, printed } = start(args, { TMPDIR: scratch.path("temporary") });
  await printed("running").finally(() => child.kill("SIGTERM"));
  expect(await ended).toMatchObject({ signal: "SIGTERM" });
  expect(readdirSync(scratch.path("temporary"))).toEqual([]);
});

/** Waits, while it loads, until the test makes the file `name`. */
const gated = (name: string): string =>
  walker({
    top: `console.log("waiting");
      while (!globalThis["process"].getBuiltinModule("fs").existsSync("${name}")) await new Promise((go) => setTimeout(go, 5));`,
  });

test("of two recordings to one new path, one fails and the other is there", async () => {
  scratch.write("gated.ts", gated("go"));
  const commands = [100, 200].map((ticks) =>
    start(["record", "gated.ts", "--ticks", `${ticks}`, "-o", "both.replay"]),
  );
  await Promise.all(commands.map(({ printed }) => printed("waiting"))).finally(() => scratch.write("go", ""));
  const results = await Promise.all(commands.map(({ ended }) => ended));
  const winner = results.findIndex(({ status }) => status === 0);
  expect(results[1 - winner]).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("another program"),
  });
  expect(scratch.retick("info", "both.replay", "--json").json).toMatchObject({
    complete: true,
    ticks: [100, 200][winner],
  });
});

test("a replay that is overwritten while a thread runs it is not mixed with the new one", async () => {
  scratch.write("walker.ts", walker());
  for (const seed of ["1", "2"])
    scratch.retick("record", "walker.ts", "--seed", seed, "--ticks", "20000", "-o", `${seed}.replay`);
  scratch.write("late.ts", gated("overwritten"));
  const { ended, printed } = start(["verify", "1.replay", "--sim", "late.ts", "--time-limit", "120"]);
  await printed("waiting");
  copyFileSync(scratch.path("2.replay"), scratch.path("1.replay"));
  scratch.write("overwritten", "");
  expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining("1.replay was changed") });
});
