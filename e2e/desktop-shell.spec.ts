import { linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures.ts";
import { recordCounter } from "./support/own-simulations.ts";

const timeline = (page: Page) => page.getByRole("slider", { name: "Timeline" });

function callBridge(page: Page, method: string, ...args: unknown[]) {
  return page.evaluate(
    ([name, values]) => Reflect.get(window, "retickBridge").call(name, values),
    [method, args],
  );
}

test("opens the replays and the tick on its command line, in two apps with folders of their own", async ({
  launchApp,
  scratch,
}) => {
  const replay = recordCounter(scratch, "a é");
  const apps = [
    await launchApp([replay, "--tick", "7"]),
    await launchApp(["--disable-gpu", "--tick=9", replay], { userData: join(scratch, "other-user") }),
  ];
  await expect(timeline(apps[0].page)).toHaveAttribute("aria-valuenow", "7");
  await expect(timeline(apps[1].page)).toHaveAttribute("aria-valuenow", "9");
});

test("names a missing file and stays open", async ({ launchApp, scratch }) => {
  const { page } = await launchApp([join(scratch, "gone.replay")]);
  await expect(page.getByRole("alert")).toContainText(/gone\.replay.*does not exist/);
});

test("a second start hands its files to the running app", async ({ launchApp, scratch }) => {
  recordCounter(scratch, "a");
  const app = await launchApp();
  await expect(app.page.getByRole("button", { name: /^Open/ }).first()).toBeVisible();

  await app.startAgain(["a.replay"], scratch);
  await expect(timeline(app.page)).toBeVisible();

  const secondWindow = await app.openSecondWindow(["a.replay", "--tick", "5"], scratch);
  await expect(timeline(secondWindow)).toHaveAttribute("aria-valuenow", "5");
});

test("takes the files of macOS's open-file event as one request", async ({ launchApp, scratch }) => {
  const paths = [recordCounter(scratch, "a"), recordCounter(scratch, "b", 2)];
  const app = await launchApp();
  const { page } = app;
  await expect(page.getByRole("button", { name: /^Open/ }).first()).toBeVisible();
  await app.evaluate((electron, files) => {
    for (const file of files) electron.app.emit("open-file", { preventDefault() {} }, file);
  }, paths);
  await expect(page.getByRole("button", { name: "Export diff" })).toBeVisible();
});

test("remembers the window's size and the recent files", async ({ launchApp, scratch }) => {
  const first = await launchApp([recordCounter(scratch, "a")]);
  await expect(timeline(first.page)).toBeVisible();
  await first.resize(1010, 640);
  await first.close();

  const app = await launchApp();
  const { page } = app;
  await expect.poll(() => page.evaluate(() => innerWidth)).toBe(1010);
  await expect(page.getByText("a.replay").first()).toBeVisible();
  await app.evaluate(({ Menu }) => {
    Menu.getApplicationMenu()!.getMenuItemById("open-recent")!.submenu!.items[0].click();
  });
  await expect(timeline(page)).toBeVisible();
});

test("never saves over an open replay, by any of its names", async ({ launchApp, scratch }) => {
  const replay = recordCounter(scratch, "a");
  const before = readFileSync(replay);
  const [hardLink, softLink, other] = ["hard.json", "soft.json", "other.json"].map((name) =>
    join(scratch, name),
  );
  linkSync(replay, hardLink);
  symlinkSync(replay, softLink);
  writeFileSync(other, "old");
  const app = await launchApp([replay]);
  await expect(timeline(app.page)).toBeVisible();
  const saveTo = async (path: string) => {
    await app.answerSaveDialog(path);
    const { value } = await callBridge(app.page, "chooseSaveTarget", { suggestedName: "x", filters: [] });
    return callBridge(app.page, "write", value.id, Uint8Array.of(65));
  };

  for (const path of [replay, hardLink, softLink])
    expect((await saveTo(path)).error).toContain("would overwrite");
  expect(readFileSync(replay)).toEqual(before);
  expect(await saveTo(other)).not.toHaveProperty("error");
  expect(readFileSync(other, "utf8")).toBe("A");
});

test("the page can name no path to read or write", async ({ launchApp, scratch }) => {
  const secret = join(scratch, "secret.txt");
  writeFileSync(secret, "secret");
  const { page } = await launchApp();
  await page.waitForLoadState();
  expect((await callBridge(page, "openKnown", secret)).value).toHaveProperty("0.error");
  expect(await callBridge(page, "open", secret)).toHaveProperty("error");
  expect(await callBridge(page, "read", secret, 0, 6)).toHaveProperty("error");
  expect(await callBridge(page, "write", join(scratch, "new"), Uint8Array.of(65))).toHaveProperty("error");
  expect(readdirSync(scratch)).not.toContain("new");
});

test("the page has no Node, no inline script, no permission and no way out", async ({ launchApp }) => {
  const app = await launchApp();
  const { page } = app;
  await page.waitForLoadState();
  const preferences = await app.evaluate(({ webContents }) =>
    Reflect.get(webContents.getAllWebContents()[0], "getLastWebPreferences").call(
      webContents.getAllWebContents()[0],
    ),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
    webviewTag: false,
  });

  const seen = await page.evaluate(async () => {
    document.head.append(
      Object.assign(document.createElement("script"), { text: "window.inlineRan = true" }),
    );
    // A timer, since the test driver's own evaluation is exempt from the content policy.
    const evaluation = await new Promise((resolve) =>
      setTimeout(() => {
        try {
          resolve(new Function("return 'ran'")());
        } catch (error) {
          resolve((error as Error).name);
        }
      }),
    );
    const names = ["require", "process", "inlineRan"].filter((name) => name in window);
    return {
      names,
      evaluation,
      popup: open("./index.html"),
      permission: await Notification.requestPermission(),
    };
  });
  expect(seen).toEqual({ names: [], evaluation: "EvalError", popup: null, permission: "denied" });

  const refusal = app.evaluate(({ webContents }) => {
    const [contents] = webContents.getAllWebContents();
    void contents.executeJavaScript("location.href = './icon.svg'");
    return new Promise((resolve) =>
      contents.once("will-navigate", (event) => resolve(event.defaultPrevented)),
    );
  });
  expect(await refusal).toBe(true);
});
