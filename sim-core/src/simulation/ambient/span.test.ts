import { executionAsyncId } from "node:async_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { attachBundle, configureHost, loadSimulation, ModuleLoading } from "../../index.ts";
import { fork, Player, startRun, verifyReplay } from "../../index.ts";
import { bundleOf, record } from "../../replay/testing/games.ts";
import { realm } from "./realm.ts";

const POLICIES = ["record", "portable"];
const PAUSE = "await new Promise((done) => setTimeout(done, 2));";
const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);

/** In a "blind page", as in Safari, a stack does not name the bundle. */
function useHost(host: "node" | "page" | "blind page" | "worker") {
  vi.unstubAllGlobals();
  realm().router = undefined;
  const evaluate = host === "blind page" ? (code) => (0, eval)(code) : undefined;
  configureHost({ isolateGlobals: host === "worker", evaluate });
  if (host !== "node") vi.stubGlobal("process", Object.create(process, { getBuiltinModule: {} }));
}
beforeEach(() => void warn.mockClear());
afterEach(() => useHost("node"));

/** Draws before and after an await, both in its modules and in `setup`. */
const gameOf = (policy, pause = PAUSE) =>
  bundleOf(`const rolls = [Math.random(), Math.sin(1e6)]; ${PAUSE} rolls.push(Math.random());
    const simulation = { name: "match", ambient: "${policy}",
      async setup(ctx) { rolls.push(Math.random()); ${pause} rolls.push(Math.random(), Math.sin(1e6)); },
      init: () => ({ rolls }), step(state) { state.last = Math.random(); } };`);

/** Runs `work` while the program around it makes UUIDs and reads the clock, and checks that those were real. */
async function besideProgram(work, alsoCall = () => undefined) {
  const startMs = Date.now();
  const seen = [];
  let isRunning = true;
  const program = (async () => {
    // A timer that is shorter than `PAUSE` fires within each pause. After a stall, an immediate may come too late.
    for (; isRunning; await setTimeout(1)) seen.push([crypto.randomUUID(), Date.now(), alsoCall()]);
  })();
  const result = await work().finally(() => (isRunning = false));
  await program;
  expect(seen.length).toBeGreaterThan(1);
  expect(new Set(seen.map(([uuid]) => uuid)).size).toBe(seen.length);
  expect(seen.filter(([, timeMs]) => timeMs < startMs)).toEqual([]);
  return result;
}

async function readNames(replay) {
  const { loading, setup } = await replay.setupAmbient();
  return [loading, setup].flatMap((ambient) => ambient?.reads.map(({ name }) => name) ?? []);
}

describe.each(POLICIES)("in Node, under %s", (policy) => {
  test("200 matches set up at once, replay exactly, and leave the server alone", async () => {
    // No `setup` ends until all have begun, so a queue would never get past the first.
    let resolve;
    const promise = new Promise((done) => (resolve = done));
    let arrivedCount = 0;
    vi.stubGlobal("arrive", () => (++arrivedCount === 200 && setTimeout(5).then(resolve), promise));
    const code = gameOf(policy, "await arrive();");
    const play = () => Promise.all(Array.from({ length: 200 }, (_, seed) => record(code, 3, { seed })));
    const matches = await besideProgram(play, () => Math.random());
    for (const { replay } of matches)
      expect(await readNames(replay)).toEqual(Array(policy === "record" ? 4 : 0).fill("Math.random"));
    const verify = () => Promise.all(matches.map(({ replay }) => verifyReplay(replay)));
    const results = await besideProgram(verify, () => Math.random());
    expect(results.filter(({ ok, notices }) => ok && notices.length === 0)).toHaveLength(200);
    expect(new Set(matches.map(({ run }) => run.state.rolls.join())).size).toBe(
      policy === "record" ? 200 : 1,
    );
    expect(warn).not.toHaveBeenCalled();
  });

  test("a `setup` may await work that its modules started", async () => {
    const code =
      bundleOf(`let roll, go; const ready = new Promise((done) => (go = done)).then(() => (roll = Math.random()));
      const simulation = { name: "s", ambient: "${policy}", async setup() { go(); await ready; }, init: () => ({ roll }), step() {} };`);
    expect(await verifyReplay((await record(code, 1)).replay)).toMatchObject({ ok: true, notices: [] });
  });
});

describe("in Node", () => {
  const simulationOf = (setup, ambient = "portable") => ({
    name: "s",
    ambient,
    setup,
    init: () => ({}),
    step() {},
  });

  test("the setups of one simulation overlap where they cannot be shared, and one that fails stops no other", async () => {
    const order = [];
    const simulation = simulationOf(async ({ seed }) => {
      order.push(`begin ${seed}`);
      await setTimeout(2);
      order.push(`end ${seed}`);
      if (seed === 1) throw new Error("no such map");
    });
    const results = await Promise.allSettled([1, 2, 3].map((seed) => startRun(simulation, { seed })));
    expect(order).toEqual(["begin 1", "begin 2", "begin 3", "end 1", "end 2", "end 3"]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled", "fulfilled"]);
  });

  test("a timer that outlives its `setup` gets real values, also during another's", async () => {
    let late;
    await startRun(simulationOf(() => void (late = setTimeout(2).then(() => Date.now()))));
    await startRun(simulationOf(() => late));
    expect(await late).toBeGreaterThan(1e12);
  });

  test("ctx.ambient is recorded from a callback that other code calls", async () => {
    let listener;
    const outside = setTimeout(5).then(() => listener());
    const setup = (ctx) => new Promise((done) => (listener = () => done(ctx.ambient("id", () => 7))));
    const [{ replay }] = await Promise.all([record(simulationOf(setup), 1), outside]);
    expect(await readNames(replay)).toEqual(["ctx.ambient(id)"]);
  });

  test("no handler and no promise hook is left once the setups have ended", async () => {
    await startRun(simulationOf(() => setTimeout(1)));
    await setImmediate();
    await Promise.resolve();
    // A promise's callback has an id only while hooks are on.
    expect([realm().handler, executionAsyncId()]).toEqual([undefined, 0]);
  });
});

describe.each([...POLICIES, "forbid"])("in a page, under %s", (policy) => {
  test.each(["page", "blind page"])("a %s keeps its own values, and gets a warning", async (host) => {
    useHost(host);
    const code = bundleOf(`${PAUSE} const simulation = { name: "s", ambient: "${policy}",
      async setup() { ${PAUSE} }, init: () => ({}), step() {} };`);
    const { replay } = await besideProgram(() => record(code, 2));
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/crypto.randomUUID .* in setup.*cannot tell/));
    expect((await readNames(replay)).includes("crypto.randomUUID")).toBe(host === "blind page");
    useHost("page");
    expect(await besideProgram(() => verifyReplay(replay))).toMatchObject({ ok: true });
  });
});

describe.each(POLICIES)("under %s", (policy) => {
  const hosts = ["node", "page", "blind page", "worker"] as const;

  test.each(hosts)("runs that start together in the host %s replay in every host", async (host) => {
    useHost(host);
    const runs = await Promise.all([1, 2].map((seed) => record(gameOf(policy), 2, { seed })));
    expect(warn.mock.calls.length > 0).toBe(host.endsWith("page"));
    for (const other of hosts) {
      useHost(other);
      const verify = () =>
        Promise.all(runs.map(({ replay }) => verifyReplay(replay, { code: gameOf(policy) })));
      const results = await (["worker", "blind page"].includes(other)
        ? verify()
        : besideProgram(verify, () => Math.random()));
      expect(results).toMatchObject(Array(2).fill({ ok: true, notices: [] }));
    }
  });

  test("a page replays a simulation that has no bundle, and warns", async () => {
    const simulationOf = (roll) => ({
      ...{ name: "s", ambient: policy, init: () => ({ roll }), step() {} },
      setup: () => setTimeout(1).then(() => (roll = Math.random())),
    });
    const { replay, run } = await record(simulationOf(), 1);
    useHost("page");
    expect((await Player.open(replay, { code: simulationOf(), tick: 1 })).state).toEqual(run.state);
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("get the replay's values"));
  });

  test("modules that a plugin watches replace nothing once they await", async () => {
    const loading = new ModuleLoading(policy);
    loading.enter();
    const rolls = [Math.random(), Math.sin(1e6)];
    await besideProgram(() => setTimeout(5));
    rolls.push(Math.random());
    loading.leave();
    const bundle = bundleOf(`const rolls = [Math.random(), Math.sin(1e6)]; ${PAUSE} rolls.push(Math.random());
      const simulation = { name: "s", ambient: "${policy}", init: () => ({ rolls }), step() {} };`);
    const simulation = { name: "s", ambient: policy, init: () => ({ rolls }), step() {} };
    attachBundle(simulation, bundle, loading);
    expect([realm().handler, warn.mock.calls.length]).toEqual([undefined, 1]);
    expect(await verifyReplay((await record(simulation, 1)).replay)).toMatchObject({ ok: true });
  });
});

test("a fork of a portable run whose `setup` fell back to recording keeps its parent's values", async () => {
  useHost("blind page");
  const { replay, run } = await record(gameOf("portable"), 4);
  useHost("node");
  const bytes = await fork(replay, { tick: 2 });
  expect((await Player.open(bytes, { tick: 4 })).state).toEqual(run.state);
});

test("under forbid, modules are refused a call after their await", async () => {
  const code = bundleOf(
    `${PAUSE} Date.now(); const simulation = { name: "s", ambient: "forbid", init: () => 0, step() {} };`,
  );
  await expect(loadSimulation(code)).rejects.toThrow("Date.now was called while");
});
