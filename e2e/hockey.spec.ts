import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { compareReplays, Player, Replay, verifyReplay } from "retick";
import { build, createServer, preview, type PreviewServer, type ViteDevServer } from "vite";
import { SIDES, type Side } from "../examples/hockey/simulation/rink.ts";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";

const LOOPBACK = { host: "127.0.0.1", port: 0 };

async function serve(mode: string, scratch: string): Promise<ViteDevServer | PreviewServer> {
  const config = {
    root: join(ROOT, "examples/hockey"),
    cacheDir: join(scratch, "cache"),
    build: { outDir: join(scratch, "site"), emptyOutDir: true },
    server: LOOPBACK,
    preview: LOOPBACK,
    logLevel: "warn",
  } as const;
  if (mode === "development") return (await createServer(config)).listen();
  await build(config);
  return preview(config);
}

const peerOf = (page: Page, side: Side) => page.getByRole("region", { name: `${side} peer` });

async function figure(page: Page, name: "tick" | "rollbacks", side: Side = "left"): Promise<number> {
  const status = await peerOf(page, side).getByRole("status").textContent();
  return Number(new RegExp(`${name} (\\d+)`).exec(status ?? "")?.[1] ?? 0);
}

async function hold(page: Page, keys: string[], tickCount: number): Promise<void> {
  for (const key of keys) await page.keyboard.down(key);
  const startTick = await figure(page, "tick");
  await expect.poll(() => figure(page, "tick"), { intervals: [50] }).toBeGreaterThan(startTick + tickCount);
  for (const key of keys) await page.keyboard.up(key);
}

async function save(page: Page, side: Side, folder: string): Promise<string> {
  const download = page.waitForEvent("download");
  await page
    .getByRole("row", { name: `hockey-${side}` })
    .getByRole("button", { name: "Save" })
    .click();
  const path = join(folder, (await download).suggestedFilename());
  await (await download).saveAs(path);
  return path;
}

async function picturesAt(page: Page, tick: number): Promise<string[]> {
  await page.getByRole("slider", { name: "Replay tick" }).fill(String(tick));
  for (const side of SIDES) {
    await expect(peerOf(page, side).getByRole("status")).toHaveText(
      new RegExp(`tick ${tick}, (recorded|verified)`),
    );
  }
  return page
    .locator("canvas")
    .evaluateAll((all: HTMLCanvasElement[]) => all.map((canvas) => canvas.toDataURL()));
}

for (const mode of ["development", "production"]) {
  test(`a desync in a ${mode} build goes from key presses to the app`, async ({
    page,
    scratch,
    launchApp,
  }) => {
    const server = await serve(mode, scratch);
    let paths: string[];
    let soundTick: number;
    try {
      await page.goto(server.resolvedUrls!.local[0]);
      await hold(page, [], 5);
      await hold(page, ["w", "ArrowDown"], 20);
      await hold(page, ["d", "ArrowLeft"], 20);
      await hold(page, [], 40);
      for (const side of SIDES) expect(await figure(page, "rollbacks", side)).toBeGreaterThan(0);
      soundTick = await figure(page, "tick");
      await expect(page.getByRole("alert")).toBeEmpty();

      await page.getByRole("checkbox", { name: "Plant a desync" }).check();
      await expect(page.getByRole("alert")).toContainText("Desync by tick");
      await hold(page, ["s"], 40);
      await page.screenshot({ path: test.info().outputPath("playing.png") });
      await page.getByRole("button", { name: "Stop and replay" }).click();

      const [left, right] = await picturesAt(page, soundTick);
      expect(left).toBe(right);
      expect((await picturesAt(page, 1))[0]).not.toBe(left);
      expect((await picturesAt(page, soundTick))[0]).toBe(left);
      await page.screenshot({ path: test.info().outputPath("replaying.png") });
      paths = [await save(page, "left", scratch), await save(page, "right", scratch)];
      await page.close();
    } finally {
      await server.close();
    }

    const replays = await Promise.all(paths.map(async (path) => Replay.open(await readFile(path))));
    for (const replay of replays) {
      expect(await verifyReplay(replay)).toMatchObject({ ok: true, verifiedTickCount: replay.lastTick });
      expect(JSON.stringify(await replay.code())).not.toContain(ROOT);
      const { state } = await Player.open(replay, { tick: soundTick });
      expect(state).toMatchObject({ mallets: { left: { pos: { y: expect.not.closeTo(140) } } } });
    }
    const { firstDivergentTick } = await compareReplays(replays[0], replays[1]);
    expect(firstDivergentTick).toBeGreaterThan(soundTick);

    const app = await launchApp(paths);
    await app.page.getByRole("button", { name: "First difference" }).click();
    await expect(app.page.getByRole("slider", { name: "Timeline" })).toHaveAttribute(
      "aria-valuenow",
      `${firstDivergentTick}`,
    );
    const exported = join(scratch, "diff.json");
    await app.answerSaveDialog(exported);
    await app.page.getByRole("button", { name: "Export diff" }).click();
    await expect
      .poll(() => readFile(exported, "utf8").then(JSON.parse).catch(String))
      .toMatchObject({
        firstDivergentTick,
        changes: expect.arrayContaining([
          expect.objectContaining({ path: expect.stringMatching(/^puck\.pos\./) }),
        ]),
      });
    await app.page.screenshot({ path: test.info().outputPath("app.png") });
  });
}
