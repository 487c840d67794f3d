import { expect, test } from "./support/fixtures.ts";
import { hiveLineOf, recordDesync, recordHive } from "./support/games.ts";
import { Workbench } from "./support/workbench.ts";

test("a desynced pair shows its tick, fields, cause and guilty line without a click", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp(recordDesync(scratch)));
  await expect(bench.guiltyLine).toContainText("hive.wind = Math.random() / 1000");
  await expect(bench.explanation).toContainText(/An ambient read.*tick 120.*Math\.random/);
  await expect(bench.page.getByRole("group", { name: "Call stack" })).toContainText(
    `hive.ts:${hiveLineOf("Math.random")}`,
  );

  await bench.button(new RegExp(`hive.ts:${hiveLineOf("strike(hive, ctx")}$`)).click();
  await expect(bench.guiltyLine).toContainText("strike(hive, ctx.config, ctx.tick)");
  await bench.explanation.getByRole("button", { name: "wind" }).click();
  await bench.expectTick(120);
  await expect(bench.field("wind")).toHaveAttribute("aria-selected", "true");
});

test("a run that does not reproduce says so, and its states are labelled", async ({ launchApp, scratch }) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch, "stray", { strayAt: 70 })]));
  await expect(bench.explanation).toContainText("tick 70");
  await bench.goTo(69);
  await expect(bench.frame()).toContainText("verified");
  await bench.press("ArrowRight");
  await expect(bench.frame()).toContainText("mismatch");
});

test("a field tells who wrote it, goes to its changes, and is copied", async ({ launchApp, scratch }) => {
  const app = await launchApp([recordHive(scratch), "--tick", "130"]);
  const bench = await Workbench.of(app);
  await bench.field("honey").click({ button: "right" });
  await app.page.getByRole("menuitem", { name: "Who wrote this" }).click();
  await expect(bench.guiltyLine).toContainText("hive.honey += 1 + boost");
  await expect(bench.explanation).toContainText("tick 100");

  await bench.press("ControlOrMeta+ArrowRight");
  await bench.expectTick(150);
  await bench.button("Previous change").click();
  await bench.expectTick(100);

  await bench.field("bees[id=2]").click();
  await bench.field("bees[id=2].pos").click();
  await bench.button("Copy path").click();
  await expect.poll(() => app.clipboardText()).toBe("bees[id=2].pos");
  await bench.button("Copy value").click();
  await expect.poll(async () => (await app.clipboardText()).replace(/\s/g, "")).toBe('{"x":100,"y":15}');
  await bench.field("wind").click();
  await bench.button("Next change").click();
  await expect(app.page.getByRole("status")).toHaveText("hive.replay: wind does not change after tick 100.");
});

test("fields and expressions are watched and plotted for both runs, and a click on a plot seeks", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(
    await launchApp([recordHive(scratch), recordHive(scratch, "short", {}, 120)]),
  );
  const { page } = bench;
  await bench.field("honey").click();
  await bench.button("Plot").click();
  const plot = page.getByRole("img", { name: "Plot of honey, from 0 to 8" });
  await page.mouse.click(...(await bench.pointAlong(plot, 0.7)));
  const clicked = Number(await bench.timeline.getAttribute("aria-valuenow"));
  expect(Math.abs(clicked - 210)).toBeLessThanOrEqual(1);
  await expect(page.getByRole("listitem", { name: "honey", exact: true })).toContainText("A6B2");

  await bench.press(..."=====");
  await expect(page.getByRole("img", { name: "Plot of honey, from 6 to 6" })).toBeVisible();
  await bench.press("0");

  await page.getByLabel("Watch expression").fill("bees.reverse()[0].pos.x - tick / 2");
  await bench.press("Enter");
  await expect(page.getByRole("listitem", { name: /^bees\.reverse/ })).toContainText("A110");
  await expect(bench.tree().getByRole("treeitem").nth(3)).toContainText("id=1 ");
});

test("the run goes forward or backward until a condition holds, and the state is searched", async ({
  launchApp,
  scratch,
}) => {
  const bench = await Workbench.of(await launchApp([recordHive(scratch)]));
  const { page } = bench;
  const runUntil = async (condition: string, button: string) => {
    await page.getByLabel("Condition", { exact: true }).fill(condition);
    await bench.button(button).click();
  };
  await bench.press("u");
  await runUntil("honey >", "Run forward");
  await expect(page.getByRole("alert")).toContainText("honey >");
  await runUntil("honey < 0", "Run forward");
  await expect(page.getByRole("alert")).toHaveText("The condition is not true at any tick after tick 0.");
  await runUntil("honey > 3 && input.boost", "Run forward");
  await bench.expectTick(200);
  await bench.press("u");
  await runUntil('events.some((event) => event.type === "swarm")', "Run backward");
  await bench.expectTick(75);

  await bench.press("ControlOrMeta+f");
  await page.keyboard.type("nectar");
  await expect(page.getByRole("listbox", { name: "Matches" }).getByRole("option")).toHaveCount(40);
  await page.getByLabel("Search the state").fill("bee-37");
  await expect(page.getByRole("listbox", { name: "Matches" }).getByRole("option")).toHaveText([
    'bees[id=37].name "bee-37"',
  ]);
  await bench.press("Enter");
  await expect(bench.field("bees[id=37].name")).toBeInViewport();
});

test("Debug this tick pauses DevTools at the start of the step, in the game's own source", async ({
  launchApp,
  scratch,
}) => {
  const app = await launchApp([recordHive(scratch), "--tick", "77"]);
  const bench = await Workbench.of(app);
  const textOfDevTools = (): Promise<string> =>
    app.evaluate(({ BrowserWindow }) => {
      const read = `(function textOf(node) {
        if (node.nodeType === Node.TEXT_NODE) return node.data;
        return node.nodeName === "STYLE" ? "" : [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(textOf).join("");
      })(document.body)`;
      const devTools = BrowserWindow.getAllWindows()[0].webContents.devToolsWebContents;
      // A script that is sent while they load may never be answered.
      return devTools && !devTools.isLoading() ? devTools.executeJavaScript(read) : "";
    });
  const line = hiveLineOf("step(hive, ctx)");
  // Playwright attaches to the page of DevTools before it loads, which sometimes breaks Electron's set-up of that page.
  const closeIfBroken = (): Promise<void> =>
    app.evaluate(({ BrowserWindow }) => {
      const [{ webContents }] = BrowserWindow.getAllWindows();
      if (!webContents.isDevToolsOpened()) webContents.closeDevTools();
    });
  // The app repeats the step until it pauses, but on a stalled machine it may give up, or take a slow step for a pause.
  await expect(async () => {
    await closeIfBroken();
    await bench.button("Debug this tick").click();
    await expect.poll(textOfDevTools, { timeout: 10_000 }).not.toBe("");
    await expect.poll(textOfDevTools).toMatch(new RegExp(`hive\\.ts:(${line}|${line + 1})`));
  }).toPass({ timeout: 150_000 });
  expect(await textOfDevTools()).toMatch(/paused/i);
  await bench.button("Step forward").click();
  await bench.expectTick(78);
});
