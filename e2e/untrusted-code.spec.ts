import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { recordSource, simulationThat } from "./support/own-simulations.ts";

const ENDLESS_LOOP = "for (;;);";

function escapeAttempts(file: string, address: string): Record<string, string> {
  const [path, url] = [JSON.stringify(file), JSON.stringify(address)];
  const opening = (source: string) =>
    `new Promise((ok, fail) => Object.assign(${source}, { onopen: ok, onmessage: ok, onerror: fail }))`;
  return {
    require: `require("fs").writeFileSync(${path}, "x")`,
    process: `process.getBuiltinModule("fs").writeFileSync(${path}, "x")`,
    importFs: `import("node:fs").then((fs) => fs.writeFileSync(${path}, "x"))`,
    fetch: `fetch(${url}, { mode: "no-cors" })`,
    fetchOwnPage: 'fetch("./index.html")',
    request: `{ const request = new XMLHttpRequest(); request.open("GET", ${url}, false); request.send(); }`,
    socket: opening(`new WebSocket(${url}.replace("http", "ws"))`),
    eventSource: opening(`new EventSource(${url})`),
    font: `new FontFace("f", "url(" + ${url} + ")").load()`,
    importScripts: `importScripts(${url})`,
    importModule: `import(${url})`,
    importData: 'import("data:text/javascript,0")',
    worker: 'new Worker("./worker.js")',
    bridge: 'retickBridge.call("recentFiles", [])',
    indexedDB: 'indexedDB.open("x")',
    caches: 'caches.open("x")',
    fileSystem: "navigator.storage.getDirectory()",
    oldFileSystem: "webkitRequestFileSystemSync(0, 1)",
    channel: 'new BroadcastChannel("x")',
    token: "location.href.match(/token/).length",
  };
}

async function seekPastMischief(page: Page): Promise<void> {
  await expect(page.getByTestId("frame")).toBeVisible();
  for (let tick = 0; tick < 6; tick++) await page.keyboard.press("ArrowRight");
}

for (const mode of ["the app", "the browser"]) {
  const modeTest = test.extend<{ show(...args: string[]): Promise<Page> }>(
    mode === "the app"
      ? { show: ({ launchApp }, use) => use(async (...args) => (await launchApp(args)).page) }
      : { show: ({ openInBrowser }, use) => use((...args) => openInBrowser(args)) },
  );

  modeTest(
    `in ${mode}, a simulation and its render reach no file, network, storage or bridge`,
    async ({ show, scratch }) => {
      let connectionCount = 0;
      const server = createServer((_request, response) => response.end()).on(
        "connection",
        () => connectionCount++,
      );
      await once(server.listen(0, "127.0.0.1").unref(), "listening");
      const file = join(scratch, "written.txt");
      const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
      const attempts = { ...escapeAttempts(file, address), harmless: "1 + 1" };
      const mischiefOf = (
        hook: string,
      ) => `Promise.all(Object.entries(${JSON.stringify(attempts)}).map(async ([name, code]) => {
      try { await (0, eval)(code); return [name]; } catch { return []; }
    })).then((names) => (globalThis.succeededIn${hook} = names.flat()));`;

      const render = `render({ canvas }) {
        ${mischiefOf("Render")}
        return () => canvas.getContext("2d").fillRect(0, 0, 9, 9);
      }`;
      const source = simulationThat(mischiefOf("Step"), render);
      const page = await show(recordSource(scratch, "escape", source), "--tick", "6");
      await expect(page.getByTestId("frame")).toContainText("verified");
      const reportOf = async (hook: string) => {
        const asked = page
          .workers()
          .map((worker) => worker.evaluate(`globalThis.succeededIn${hook}`).catch(() => undefined));
        return (await Promise.all(asked)).find(Boolean);
      };
      for (const hook of ["Step", "Render"]) await expect.poll(() => reportOf(hook)).toEqual(["harmless"]);
      expect({ connectionCount, written: existsSync(file) }).toEqual({ connectionCount: 0, written: false });
      server.close();
    },
  );

  modeTest(`in ${mode}, an endless loop is stopped and the window lives`, async ({ show, scratch }) => {
    const page = await show(recordSource(scratch, "loop", simulationThat(ENDLESS_LOOP)));
    await seekPastMischief(page);
    await expect(page.getByRole("alert").filter({ hasText: "endless loop" }).first()).toBeVisible();
    await page.getByRole("button", { name: "Show recorded states only" }).click();
    await page.keyboard.press("Home");
    await expect(page.getByTestId("frame")).toContainText(/tick 0\s*recorded/);
  });

  modeTest(`in ${mode}, text from a replay stays text`, async ({ show, scratch }) => {
    const markup = '<img id="planted" src="x" onerror="window.planted = true">';
    const source = (stride: number) => `
      const text = ${JSON.stringify(markup)};
      export default {
        name: text,
        init: () => JSON.parse('{ "__proto__": { "planted": 1 } }'),
        step(state, ctx) {
          state[text] = text + ctx.tick * ${stride};
          ctx.emit(text, text);
          console.log(text);
        },
        invariants: { [text]: () => false },
      };`;
    const replays = [1, 2].map((stride) => recordSource(scratch, `<b id=planted>${stride}`, source(stride)));
    const page = await show(...replays, "--tick", "3");
    const tree = page.getByRole("tree", { name: /^State/ }).first();
    await expect(tree).toContainText("<img id=");
    await expect(tree).toContainText("__proto__");
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await expect(tab).toHaveAttribute("aria-selected", "true");
      await expect(page.locator("#planted")).toHaveCount(0);
    }
    expect(await page.evaluate(() => "planted" in window)).toBe(false);
  });
}
