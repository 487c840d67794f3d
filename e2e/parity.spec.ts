// The library, the command line and the app are asked the same questions about pairs of runs. Each must give the
// answers that follow from notes taken on the live runs.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as retick from "retick";
import type { DesktopApp } from "./support/desktop-app.ts";
import { expect, test } from "./support/fixtures.ts";
import { RETICK } from "./support/open-command.ts";
import { bundleSiege, type NotedRun, recordSiege, SIEGE, type SiegeOptions } from "./support/siege-runs.ts";
import { Workbench } from "./support/workbench.ts";

type Pair = [NotedRun, NotedRun];

const TICK = 110;
const FIELD = "units[id=1].hp";
const WATCH = "units.filter((unit) => unit.alive).length";
const CONDITION = `${WATCH} === 1`;

const PAIRS: Record<string, [a: SiegeOptions, b: SiegeOptions, statusOfB: string]> = {
  "with code": [{}, {}, "verified"],
  "no code in one": [{}, { code: false }, "verified"],
  "no code in either": [{ code: false, states: "all" }, { code: false, states: "all" }, "recorded"],
  "sparse hashes": [{ hashEvery: 20 }, { hashEvery: 20, code: false }, "unverified"],
  "unlike sparse hashes": [{ hashEvery: 7 }, { hashEvery: 20 }, "unverified"],
  rollback: [{ rollback: true }, { rollback: true, mispredicts: true }, "verified"],
  "a mid-game start": [{}, { joinsAt: 25 }, "verified"],
};

const changesOf = (report) => ({
  tick: report.tick,
  changes: report.changes.map(({ path, a, b }) => [path, a, b]),
});
/** A getter needs the class, and so the code. */
const hasCode = ([a, b]: Pair) => a.hasCode || b.hasCode;

function rightAnswers(pair: Pair, status: string) {
  const [a, b] = pair;
  const changesAt = (tick) =>
    Object.entries(b.fields[tick] ?? {})
      .filter(([path, value]) => a.fields[tick][path] !== value)
      .map(([path, value]) => [path, a.fields[tick][path], value]);
  const differing = [...a.fields.keys()].filter((tick) => changesAt(tick).length > 0);
  return {
    first: differing[0],
    next: differing.find((tick, index) => index > 0 && tick > differing[index - 1] + 1),
    exported: { tick: TICK, changes: changesAt(TICK) },
    state: { value: b.fields[TICK][FIELD], status },
    cause: { cause: "input", tick: differing[0] },
    ...(hasCode(pair) && { watch: b.aliveCounts[120], found: b.aliveCounts.indexOf(1) }),
  };
}

async function askLibrary(pair: Pair, bundle) {
  const [a, b] = await Promise.all(pair.map(({ file }) => retick.Replay.open(readFileSync(file))));
  const players = [await retick.Player.open(a), await retick.Player.open(b)] as const;
  const report = await retick.diffRuns(...players, { tick: TICK });
  const { cause, tick } = await retick.explain(a, b);
  const code = b.hasCode ? undefined : bundle;
  return {
    first: await retick.findFirstDivergence(...players, await retick.compareReplays(a, b)),
    next: (await retick.diffRuns(...players, { ignore: ["shield"] })).tick,
    exported: changesOf(JSON.parse(retick.exportDiff(report, "json"))),
    state: { value: retick.valueAtPath(report.b.state, FIELD), status: report.b.status },
    cause: { cause, tick },
    ...(hasCode(pair) && {
      watch: (await retick.history(b, WATCH, { code, from: 120, to: 120 }))[0].values[0],
      found: (await retick.find(b, CONDITION, { code }))[0].tick,
    }),
  };
}

function command(...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve) =>
    execFile(process.execPath, [RETICK, ...args, "--json", "--trust"], (_, stdout, stderr) =>
      resolve({ stdout, stderr }),
    ),
  );
}

async function askCommandLine(pair: Pair) {
  const [a, b] = pair.map(({ file }) => file);
  const json = async (...args) => {
    const { stdout, stderr } = await command(...args);
    return stdout ? JSON.parse(stdout) : Promise.reject(new Error(stderr));
  };
  const code = hasCode(pair) && !pair[1].hasCode ? ["--sim", SIEGE] : [];
  const { state, status } = await json("state", b, "--tick", `${TICK}`, "--path", FIELD, ...code);
  const { cause, tick } = await json("explain", a, b);
  const report = await json("diff", a, b, "--tick", `${TICK}`);
  return {
    first: report.firstDivergentTick,
    next: (await json("diff", a, b, "--ignore", "shield")).tick,
    exported: changesOf(report),
    state: { value: state, status },
    cause: { cause, tick },
    ...(hasCode(pair) && {
      watch: (await json("history", b, WATCH, "--from", "120", "--to", "120", ...code)).values[0].value,
      found: (await json("find", b, CONDITION, ...code)).ticks[0],
    }),
  };
}

async function open(app: DesktopApp, ...runs: NotedRun[]) {
  await app.answerOpenDialog(...runs.map(({ file }) => file));
  await app.clickMenu("open");
  await expect(app.page).toHaveTitle(`${runs.map(({ file }) => basename(file)).join(" and ")} – Retick`);
  return Workbench.of(app);
}

async function exportTo(app: DesktopApp, file: string) {
  await app.answerSaveDialog(file);
  await app.page.getByRole("button", { name: "Export diff" }).click();
  await expect(app.page.getByText(basename(file))).toBeVisible();
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** The window answers in its own time, so each answer is awaited where it appears. */
async function expectOfApp(app: DesktopApp, pair: Pair, right: ReturnType<typeof rightAnswers>) {
  const bench = await open(app, ...pair);
  const { page } = bench;
  await expect(bench.explanation.getByRole("heading")).toHaveText(`Different inputstick ${right.cause.tick}`);
  await bench.button("First difference").click();
  await bench.expectTick(right.first);
  await expect(bench.lane("Divergence")).toHaveText("Divergence 1");
  await bench.button("Next difference").click();
  await bench.expectTick(right.next);
  await bench.goTo(TICK);
  await expect(bench.frame("B")).toHaveText(new RegExp(`tick ${TICK}\\s*${right.state.status}`, "i"));
  const [[path, ofA, ofB]] = right.exported.changes;
  await expect(bench.rowsOf(bench.differences)).toHaveText([`${path}${ofA}${ofB}${ofB - ofA}`]);
  await bench.rowsOf(bench.differences).click();
  await bench.field(FIELD, "B").click();
  await expect(bench.field(FIELD, "B")).toContainText(String(right.state.value));
  expect(changesOf(await exportTo(app, `${pair[1].file}.json`))).toEqual(right.exported);
  if (!hasCode(pair)) return;

  await bench.goTo(120);
  await bench.showTab("Watches");
  await page.getByLabel("Watch expression").fill(WATCH);
  await bench.press("Enter");
  await expect(page.getByRole("listitem", { name: WATCH })).toContainText(`B${right.watch}`);
  await bench.goTo(30);
  await app.clickMenu("runUntil");
  await page.getByLabel("Condition", { exact: true }).fill(CONDITION);
  await bench.button("Run forward").click();
  await bench.expectTick(right.found);
}

test("the library, the command line and the app give the same, right answers", async ({
  launchApp,
  scratch,
}) => {
  test.slow();
  const [app, bundle] = [await launchApp(), await bundleSiege(scratch)];
  const record = (name, options) => recordSiege(bundle, join(scratch, `${name}.replay`), options);

  for (const [name, [ofA, ofB, status]] of Object.entries(PAIRS)) {
    await test.step(name, async () => {
      const pair: Pair = [
        await record(`${name} a`, ofA),
        await record(`${name} b`, { ...ofB, strays: true }),
      ];
      const right = rightAnswers(pair, status);
      expect(await askLibrary(pair, bundle)).toEqual(right);
      const [ofCommandLine] = await Promise.all([askCommandLine(pair), expectOfApp(app, pair, right)]);
      expect(ofCommandLine).toEqual(right);
    });
  }

  await test.step("a tick that needs code is refused, with the ticks that do not", async () => {
    const pair = [
      await record("bare a", { code: false }),
      await record("bare b", { code: false, strays: true }),
    ];
    const refusal = "The ticks that can be compared are: 0, 50, 100, 150.";
    const [a, b] = await Promise.all(pair.map(({ file }) => retick.Player.open(readFileSync(file))));
    await expect(retick.diffRuns(a, b, { tick: TICK })).rejects.toThrow(refusal);
    expect((await command("diff", pair[0].file, pair[1].file, "--tick", `${TICK}`)).stderr).toContain(
      refusal,
    );
    const bench = await open(app, ...pair);
    await bench.goTo(TICK);
    await expect(app.page.getByRole("region", { name: "Diff" })).toContainText(refusal);
    expect(await exportTo(app, join(scratch, "refused.json"))).toBeUndefined();
    await expect(app.page.getByRole("alert")).toContainText(refusal);
  });
});
