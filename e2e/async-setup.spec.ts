import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { buildSync } from "esbuild";
import { attachCode, Replay, verifyReplay } from "retick";
import { bundleSimulation } from "retick/node";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";

declare const core: typeof import("retick");
declare const game: import("retick").Simulation;

const RAPIER = join(ROOT, "examples/rapier.ts");

const rollingGame = (policy: string): string => `let roll;
  export default { name: "roll", ambient: "${policy}", init: () => ({ roll }), step() {},
    async setup() { await new Promise((done) => setTimeout(done, 30)); roll = [Math.random(), Math.sin(1e6)]; } };`;

/** Shows a page that imports the simulation, and gives the warnings that it prints. */
async function showPage(page: Page, scratch: string, simulationFile: string): Promise<string[]> {
  const contents = `import * as core from "retick"; import game from ${JSON.stringify(simulationFile)};
    Object.assign(window, { core, game });`;
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, outfile: join(scratch, "page.js") });
  await writeFile(join(scratch, "page.html"), '<meta charset="utf-8"><script src="page.js"></script>');
  const warnings: string[] = [];
  page.on("console", (message) => message.text().startsWith("retick:") && warnings.push(message.text()));
  await page.goto(`file://${join(scratch, "page.html")}`);
  return warnings;
}

/** Records the page's game, or plays a replay, while the page makes UUIDs and reads the clock. */
async function runBesidePage(
  page: Page,
  replay?: Uint8Array,
): Promise<{ bytes: Uint8Array; status?: string }> {
  const { uuids, times, bytes, status } = await page.evaluate(
    async (given) => {
      const uuids: string[] = [];
      const times: number[] = [];
      const timer = setInterval(() => uuids.push(crypto.randomUUID()) && times.push(Date.now()));
      const player = given && (await core.Player.open(Uint8Array.from(given), { tick: 20 }));
      const run = given ? undefined : await core.startRecording(game);
      while (run && run.tick < 20) run.step(null);
      await new Promise((done) => setTimeout(done, 5));
      clearInterval(timer);
      return { uuids, times, bytes: [...((await run?.finish()) ?? [])], status: player?.status };
    },
    replay && [...replay],
  );
  expect(new Set(uuids).size).toBe(uuids.length);
  expect(Math.min(...times)).toBeGreaterThan(1e12);
  return { bytes: Uint8Array.from(bytes), status };
}

for (const policy of ["record", "portable"]) {
  test(`a page keeps its values during an async setup under ${policy}, which replays on every host`, async ({
    page,
    scratch,
    launchApp,
  }) => {
    const simulationFile = join(scratch, "game.js");
    await writeFile(simulationFile, rollingGame(policy));
    const warnings = await showPage(page, scratch, simulationFile);
    const { bytes: bare } = await runBesidePage(page);
    expect(warnings).toEqual([
      expect.stringContaining("cannot tell the simulation's calls from other code's"),
    ]);

    const bytes = await attachCode(bare, await bundleSimulation(simulationFile));
    expect(await verifyReplay(await Replay.open(bytes))).toMatchObject({ ok: true, notices: [] });
    expect((await runBesidePage(page, bytes)).status).toBe("verified");
    expect(warnings).toHaveLength(1);

    const file = join(scratch, "run.replay");
    await writeFile(file, bytes);
    const env = { ...process.env, RETICK_HOME: join(scratch, "stranger") };
    const args = [join(ROOT, "dist/cli/retick.js"), "state", file, "--tick", "7", "--json"];
    const { stdout } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
    expect(JSON.parse(stdout)).toMatchObject({ engine: "quickjs", status: "verified" });

    const app = await launchApp([file, "--tick", "7"]);
    await expect(app.page.getByText("verified", { exact: true }).first()).toBeVisible();
  });
}

test("Rapier starts beside a busy page, and replays there and in Node", async ({ page, scratch }) => {
  await showPage(page, scratch, RAPIER);
  const bytes = await attachCode((await runBesidePage(page)).bytes, await bundleSimulation(RAPIER));
  expect(await verifyReplay(await Replay.open(bytes))).toMatchObject({ ok: true, verifiedTickCount: 20 });
  expect((await runBesidePage(page, bytes)).status).toBe("verified");
});
