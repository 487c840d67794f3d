import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { retick as retickPlugin } from "retick/vite";
import { build, createServer, preview } from "vite";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { retick } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

test.use({ hasTouch: true });
// Each test has Phaser compiled several times over.
test.setTimeout(900_000);
const PATIENCE = { timeout: 400_000 };

const LOOPBACK = { host: "127.0.0.1", port: 0 };

/** The share of the picture's pixels that may differ between WebGL and Canvas 2D, as at the edges of circles. */
const TOLERANCE = 0.01;

/** The page gets a frame only when the test gives it one, so the game goes alike on a machine of any speed. */
function holdFrames(): void {
  let waiting: FrameRequestCallback[] = [];
  let nowMs = 0;
  // The same scenery each time.
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
  Object.assign(window, {
    requestAnimationFrame: (callback: FrameRequestCallback) => waiting.push(callback),
    showFrames(count: number): string | undefined {
      for (let frame = 0; frame < count; frame++) {
        const due = waiting;
        waiting = [];
        nowMs += 1000 / 60;
        for (const callback of due) callback(nowMs);
      }
      // WebGL keeps its picture only until the browser has shown it.
      return document.querySelector("canvas")?.toDataURL();
    },
  });
}

/** Gives the last frame's picture. */
const showFrames = (page: Page, count: number): Promise<string> => page.evaluate(`showFrames(${count})`);

/** The share of a picture's pixels that differ from the scene, which shows it as large as fits within a margin. */
function differenceTo(scene: Locator, picture: string): Promise<number> {
  return scene.evaluate(async (canvas: HTMLCanvasElement, url) => {
    const bytes = Uint8Array.from(atob(url.split(",")[1]), (character) => character.charCodeAt(0));
    const live = await createImageBitmap(new Blob([bytes]));
    const { width, height } = canvas;
    const margins = 20 * devicePixelRatio;
    const scale = Math.min((width - margins) / live.width, (height - margins) / live.height);
    const size = [live.width * scale, live.height * scale] as const;
    const box = [(width - size[0]) / 2, (height - size[1]) / 2, ...size] as const;
    const expected = new OffscreenCanvas(width, height).getContext("2d")!;
    expected.drawImage(canvas, 0, 0);
    const shown = expected.getImageData(...box).data;
    expected.imageSmoothingEnabled = scale < 2;
    expected.drawImage(live, ...box);
    const wanted = expected.getImageData(...box).data;
    let count = 0;
    for (let at = 0; at < shown.length; at += 4)
      if ([0, 1, 2].some((channel) => Math.abs(shown[at + channel] - wanted[at + channel]) > 24)) count++;
    return count / (shown.length / 4);
  }, picture);
}

test("a Phaser game goes from key presses to its own picture and its guilty line", async ({
  page,
  scratch,
  launchApp,
}) => {
  const config = {
    root: join(ROOT, "examples/platformer"),
    build: { outDir: join(scratch, "site"), emptyOutDir: true },
    preview: LOOPBACK,
    logLevel: "warn",
  } as const;
  await build(config);
  const server = await preview(config);
  const replay = join(scratch, "fox.replay");
  const pictures = new Map<number, string>();
  const warnings: string[] = [];
  async function play(frameCount: number): Promise<number> {
    const picture = await showFrames(page, frameCount);
    const tick = Number((await page.getByRole("status").textContent())!.replace("tick", ""));
    pictures.set(tick, picture);
    return tick;
  }
  let startTick: number, jumpTick: number, lastTick: number;
  try {
    page.on("console", (message) => message.text().startsWith("retick") && warnings.push(message.text()));
    await page.addInitScript(holdFrames);
    await page.goto(server.resolvedUrls!.local[0]);
    await page.locator("canvas").waitFor({ state: "attached" });
    // An empty sky makes a small file. The level comes when its images have loaded.
    await expect.poll(async () => (await showFrames(page, 1)).length, PATIENCE).toBeGreaterThan(12_000);
    startTick = await play(10);
    await page.keyboard.down("ArrowRight");
    await play(10);
    await page.keyboard.down("ArrowUp");
    await play(110);
    const { x, y } = (await page.locator("canvas").boundingBox())!;
    await page.mouse.click(x + 700, y + 200);
    jumpTick = await play(10);
    lastTick = await play(1);
    await expect(async () => {
      const download = page.waitForEvent("download");
      await page.getByRole("button", { name: "Save the replay" }).dispatchEvent("click");
      await (await download).saveAs(replay);
      // The code joins the recording when the page has fetched it.
      expect(retick(scratch, "verify", replay, "--trust")).toContain(`${lastTick} ticks verified`);
    }).toPass(PATIENCE);
    await page.close();
  } finally {
    await server.close();
  }
  expect(warnings).toEqual([]);

  const app = await launchApp([replay]);
  const bench = new Workbench(app.page);
  await expect(bench.frame()).toContainText("tick 0", PATIENCE);
  async function expectPictureOf(tick: number): Promise<void> {
    await expect(bench.scene()).toHaveAccessibleName(
      new RegExp(`tick ${tick}, the game's picture`),
      PATIENCE,
    );
    await expect.poll(() => differenceTo(bench.scene(), pictures.get(tick)!)).toBeLessThan(TOLERANCE);
  }
  await bench.goTo(lastTick);
  await expectPictureOf(lastTick);
  await bench.timeline.press("ArrowLeft");
  await expectPictureOf(jumpTick);
  // The tolerance does not hide one tick.
  expect(await differenceTo(bench.scene(), pictures.get(lastTick)!)).toBeGreaterThan(TOLERANCE);
  await bench.page.screenshot({ path: test.info().outputPath("app.png") });
  await bench.goTo(startTick);
  await expectPictureOf(startTick);

  expect(retick(scratch, "blame", replay, "scenes.level.score", "--trust", "--tick", `${lastTick}`)).toMatch(
    /at level\.ts:\d+[^]*> +\d+ \| +this\.score \+= /,
  );
});

test("files, sound, touch, dragging and resizing replay, and what does not is warned of", async ({
  page,
  scratch,
}) => {
  const server = await createServer({
    root: join(ROOT, "e2e/support/games/fair"),
    cacheDir: join(scratch, "cache"),
    // A missing file is then answered as missing.
    appType: "mpa",
    optimizeDeps: { include: ["phaser"] },
    plugins: [retickPlugin()],
    server: LOOPBACK,
    logLevel: "warn",
  });
  const replay = join(scratch, "fair.replay");
  const warnings: string[] = [];
  const logAfterFrames = (): Promise<string[]> =>
    page.evaluate(`showFrames(5), window.game?.scene.getScene("fair")?.log ?? []`);
  const playUntil = (entry: string): Promise<void> => expect.poll(logAfterFrames, PATIENCE).toContain(entry);
  let log: string[];
  try {
    await server.listen();
    page.on("console", (message) => message.text().startsWith("retick") && warnings.push(message.text()));
    await page.addInitScript(holdFrames);
    await page.addInitScript('localStorage.setItem("best", "120")');
    await page.goto(server.resolvedUrls!.local[0]);
    await playUntil("timeout");
    const { x, y, width, height } = (await page.locator("canvas").boundingBox())!;
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.75, y + height / 2, { steps: 3 });
    await page.mouse.up();
    await playUntil("dropped");
    await page.touchscreen.tap(x + 10, y + 10);
    await playUntil("touch");
    await page.keyboard.type("bs");
    await playUntil("beeped");
    await page.setViewportSize({ width: 700, height: 500 });
    await playUntil("resize");
    expect(warnings).toEqual([]);
    await page.keyboard.type("f");
    log = await logAfterFrames();
    writeFileSync(
      replay,
      await page.evaluate<string>("recording.finish().then((bytes) => bytes.toBase64())"),
      "base64",
    );
    await page.close();
  } finally {
    await server.close();
  }
  expect(warnings).toEqual([
    expect.stringContaining("Filters need WebGL"),
    expect.stringContaining("calls fetch"),
  ]);
  // The code is not of this user folder, so it runs in the sandbox, as a player's replay would.
  expect(retick(scratch, "verify", replay, "--time-limit", "600")).toContain("1 of 1 replay passed");
  expect(log).toContain("no ghost");
  expect(
    JSON.parse(retick(scratch, "state", replay, "--path", "scenes.fair", "--json", "--trust")),
  ).toMatchObject({
    state: { log, best: "120", prizes: { bear: 3 }, draggedTo: expect.closeTo(80, -1) },
  });
});
