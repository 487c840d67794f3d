import { cpSync, mkdirSync } from "node:fs";
import { attachCode, loadSimulation, startRecording } from "retick";
import { openReplayFile, verifyReplayFile } from "retick/node";
import { beforeAll, expect, test, vi } from "vitest";
import { saveBuild } from "../toolchain/bundle/builds-folder.ts";
import { bundleSimulation } from "../toolchain/bundle/index.ts";
import { Scratch } from "./testing/scratch.ts";

const scratch = new Scratch();
vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);
const BUILDS = "game/.retick/builds";
let hash: string;

beforeAll(async () => {
  const text = 'export default { name: "count", init: () => ({ n: 0 }), step: (state) => void state.n++ };';
  const bundle = await bundleSimulation(scratch.write("game/count.js", text));
  hash = bundle.hash;
  saveBuild(scratch.path(BUILDS), bundle);
  const run = await startRecording(await loadSimulation(bundle), { code: false });
  while (run.tick < 10) run.step();
  const bytes = await run.finish();
  for (const name of ["inbox/a.replay", "inbox/b.replay", "game/bugs/c.replay"]) scratch.write(name, bytes);
  const claiming = await attachCode(bytes, { hash: "../../count", code: "" });
  scratch.write("claims-a-path.replay", await attachCode(claiming, undefined));
  const forged = { ...bundle, code: bundle.code.replace("n++", "n--") };
  scratch.write(`forged/${hash}.json`, JSON.stringify(forged));
  mkdirSync(scratch.path("empty"));
});

test("the builder's replays find their build from anywhere, also in worker threads", () => {
  const passed = { status: "passed", ticks: 10, engine: "v8" };
  expect(scratch.retick("verify", "inbox", "--json").json.results).toMatchObject([passed, passed]);
  expect(scratch.retick("info", "inbox/a.replay", "--json").json).toMatchObject({
    hasCode: false,
    buildFile: scratch.path(`${BUILDS}/${hash}.json`),
  });
});

test.each([
  ["by --builds, and trusts it", ["inbox/a.replay", "--builds", "empty", "--builds", BUILDS], "v8"],
  ["above the replay, and runs it in the sandbox", ["game/bugs/c.replay"], "quickjs"],
])("another user finds it %s", (_how, args, engine) => {
  const { json } = scratch.retickAsStranger("state", ...args, "--tick", "7", "--json");
  expect(json).toMatchObject({ status: "verified", engine, state: { n: 7 } });
});

test("a teammate's build is trusted once it is in a folder that the user builds into", async () => {
  vi.stubEnv("RETICK_HOME", scratch.path("teammate-home"));
  const bundle = await bundleSimulation(
    scratch.write("theirs.js", 'export default { name: "theirs", init: () => ({}), step() {} };'),
  );
  vi.stubEnv("RETICK_HOME", scratch.env.RETICK_HOME);
  const run = await startRecording(await loadSimulation(bundle));
  run.step();
  scratch.write("theirs.replay", await attachCode(await run.finish(), bundle));
  const engine = () => scratch.retick("state", "theirs.replay", "--tick", "1", "--json").json.engine;
  expect(engine()).toBe("quickjs");
  scratch.write(`${BUILDS}/${bundle.hash}.json`, JSON.stringify(bundle));
  expect(engine()).toBe("v8");
});

test("a missing build is named with the folders that were searched", () => {
  const { status, json } = scratch.retick(
    "verify",
    "inbox/a.replay",
    "--builds",
    "empty",
    "--builds",
    "none",
    "--json",
  );
  expect(status).toBe(2);
  expect(json.results[0].message).toContain(
    `${hash} was not found in ${scratch.path("empty")} or in ${scratch.path("none")} (no such folder)`,
  );
  const { stderr } = scratch.retickAsStranger("state", "inbox/a.replay", "--tick", "0");
  expect(stderr).toContain(`${hash} was not found in ${scratch.path(".retick/builds")}`);
});

test("a file under a trusted build's name is not taken for that build", () => {
  const { status, stderr } = scratch.retick("verify", "inbox/a.replay", "--builds", "forged");
  expect([status, stderr]).toEqual([2, expect.stringContaining("is damaged, or holds other code")]);
});

test("attach never puts the build into a copy", () => {
  expect(scratch.retick("attach", "inbox/a.replay", "--no-sources", "-o", "copy.replay").stdout).toContain(
    "without code",
  );
});

test("openReplayFile applies the build, and takes no path from a header", async () => {
  const found = await openReplayFile(scratch.path("inbox/a.replay"));
  const claiming = await openReplayFile(scratch.path("claims-a-path.replay"));
  expect([(await found.replay.code())?.hash, claiming.replay.hasCode]).toEqual([hash, false]);
  expect(claiming.missingBuild).toMatch(/not that of a Retick build/);
  for (const file of [found, claiming]) file.close();
});

test("verifyReplayFile runs the user's own build, and another's only from a folder that was named", async () => {
  const replay = scratch.path("game/bugs/c.replay");
  expect(await verifyReplayFile(replay)).toMatchObject({ ok: true, verifiedTickCount: 10 });
  cpSync(scratch.path(BUILDS), scratch.path("artifacts"), { recursive: true });
  vi.stubEnv("RETICK_HOME", scratch.path("another-home"));
  await expect(verifyReplayFile(replay)).rejects.toThrow(/was not built by you/);
  expect(await verifyReplayFile(replay, { builds: scratch.path("artifacts") })).toMatchObject({ ok: true });
  await expect(verifyReplayFile(replay, { builds: scratch.path("empty") })).rejects.toThrow(
    `${hash} was not found`,
  );
});
