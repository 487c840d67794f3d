import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { buildSync } from "esbuild";
import { Replay } from "retick";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";

declare const core: typeof import("retick");
declare const browser: typeof import("retick/browser");
declare const counter: import("retick").Simulation<{ count: number }, unknown>;

const PAGE_SCRIPT = `
  import * as core from "retick";
  import * as browser from "retick/browser";
  const counter = core.defineSimulation({ name: "counter", init: () => ({ count: 0 }), step: (s) => void s.count++ });
  Object.assign(window, { core, browser, counter });`;

let server: Server;
let origin: string;

test.beforeAll(async () => {
  const [script] = buildSync({
    stdin: { contents: PAGE_SCRIPT, resolveDir: ROOT },
    bundle: true,
    write: false,
  }).outputFiles;
  server = createServer((request, response) => {
    const isScript = request.url === "/page.js";
    response.setHeader("content-type", isScript ? "text/javascript; charset=utf-8" : "text/html");
    response.end(isScript ? script.text : '<script src="/page.js"></script>');
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});

test.afterAll(() => void server.close());
test.beforeEach(({ page }) => page.goto(origin));

const statuses = (page: Page): Promise<string[]> =>
  page.evaluate(async () => (await browser.listStoredRecordings()).map(({ status }) => status));

function playNewest(
  page: Page,
): Promise<{ complete: boolean; lastTick: number; count?: number; status: string }> {
  return page.evaluate(async () => {
    const [{ id }] = await browser.listStoredRecordings();
    const source = browser.blobSource(await browser.readStoredRecording(id));
    const player = await core.Player.open<{ count: number }>(source, { code: counter });
    const { complete, lastTick } = player.replay;
    const { status } = await player.seek(lastTick);
    return { complete, lastTick, count: player.state?.count, status };
  });
}

test("a recording outlives a crashed tab, and can be deleted", async ({ page, context }) => {
  const doomed = await context.newPage();
  await doomed.goto(origin);
  await doomed.evaluate(async () => {
    const run = await core.startRecording(counter, { sink: await browser.storageSink("match") });
    while (run.tick < 1000) run.step();
  });
  expect(await statuses(page)).toEqual(["recording"]);

  const crashed = doomed.waitForEvent("crash");
  // The call gets no answer from a tab that has died.
  (await context.newCDPSession(doomed)).send("Page.crash").catch(() => undefined);
  await crashed;

  await expect.poll(() => statuses(page)).toEqual(["interrupted"]);
  const { lastTick, ...played } = await playNewest(page);
  expect(lastTick).toBeGreaterThanOrEqual(1000 - 64);
  expect(played).toEqual({ complete: false, count: lastTick, status: "verified" });

  const refusal = await page.evaluate(async () => {
    const [{ id }] = await browser.listStoredRecordings();
    await browser.deleteStoredRecording(id);
    return browser.readStoredRecording(id).catch(String);
  });
  expect(refusal).toContain("No recording is stored");
  expect(await statuses(page)).toEqual([]);
});

test("a game that hangs has stored what it played", async ({ page, context }) => {
  const hung = await context.newPage();
  await hung.goto(origin);
  const hasHung = hung.waitForEvent("console");
  await hung.evaluate(async () => {
    const run = await core.startRecording(counter, { sink: await browser.storageSink("match") });
    setTimeout(() => {
      while (run.tick < 1000) run.step();
      console.log("hanging");
      for (;;);
    });
  });
  await hasHung;
  await expect.poll(async () => (await playNewest(page)).lastTick).toBeGreaterThanOrEqual(1000 - 64);
  await hung.close();
});

test("a long recording is read back whole", async ({ page }) => {
  await page.evaluate(async () => {
    const run = await core.startRecording(counter, { sink: await browser.storageSink("match") });
    while (run.tick < 70_001) run.step();
    await run.finish();
  });
  expect(await statuses(page)).toEqual(["finished"]);
  expect(await playNewest(page)).toMatchObject({ complete: true, lastTick: 70_001, count: 70_001 });
});

test("full storage is reported once, and the game goes on", async ({ page, context }) => {
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 300_000 });
  const outcome = await page.evaluate(async () => {
    const errors: string[] = [];
    const sink = await browser.storageSink("match");
    const run = await core.startRecording(counter, {
      sink,
      onSinkError: ({ message }) => errors.push(message),
    });
    while (run.tick < 1200) {
      run.step(crypto.getRandomValues(new Uint8Array(1000)));
      if (run.tick % 60 === 0) await browser.listStoredRecordings();
    }
    await run.finish();
    return { errors, count: run.state.count };
  });
  expect(outcome).toEqual({
    errors: [expect.stringContaining("storage for this site is full")],
    count: 1200,
  });
  expect(await statuses(page)).toEqual(["interrupted"]);
  const { lastTick, count, complete } = await playNewest(page);
  expect({ complete, count }).toEqual({ complete: false, count: lastTick });
  expect(lastTick).toBeGreaterThan(0);
});

test("the download sink offers the file when the run finishes", async ({ page }) => {
  const offered = page.waitForEvent("download");
  await page.evaluate(async () => {
    const run = await core.startRecording(counter, { sink: browser.downloadSink("bug report.replay") });
    while (run.tick < 200) run.step();
    await run.finish();
  });
  const download = await offered;
  expect(download.suggestedFilename()).toBe("bug report.replay");
  expect(await Replay.open(await readFile(await download.path()))).toMatchObject({
    complete: true,
    lastTick: 200,
  });
});
