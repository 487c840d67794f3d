import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator } from "@playwright/test";
import { PNG } from "pngjs";
import { expectClickSelects, middlesOf } from "./support/colours.ts";
import { expect, test } from "./support/fixtures.ts";
import { retick } from "./support/games.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

type Colour = [number, number, number];
const GREEN: Colour = [0, 255, 0];
const BLUE: Colour = [0, 0, 255];
const MAGENTA: Colour = [255, 0, 255];

/**
 * A green sprite of 10 by 10 pixels walks along a red field of 200 by 100, five pixels a tick. With `stumbles` it is
 * five pixels behind from tick 10 on. `mischief` runs at the end of each frame.
 */
function recordWalker(folder: string, name: string, { stumbles = false, mischief = "" } = {}): string {
  const hero = new PNG({ width: 10, height: 10 });
  hero.data.fill(Buffer.from([...GREEN, 255]));
  writeFileSync(join(folder, "hero.png"), PNG.sync.write(hero));
  return recordSource(
    folder,
    name,
    `import heroUrl from "./hero.png";
    export default {
      name: "walker",
      init: () => ({ hero: { x: 5, y: 50 } }),
      step({ hero }, { tick }) { if (!${stumbles} || tick !== 10) hero.x += 5; },
      render({ canvas, image }) {
        const pen = Object.assign(canvas, { width: 200, height: 100 }).getContext("2d");
        return ({ hero }, { tick, view }) => {
          view(0, 0, 200, 100);
          pen.fillStyle = "red";
          pen.fillRect(0, 0, 200, 100);
          pen.drawImage(image(heroUrl), hero.x - 5, hero.y - 5);
          ${mischief}
        };
      },
    };`,
  );
}

/** Where the middle of the pixels of a colour lies on the red field, in the field's 200 units. Null without them. */
function placeOf(picture: Locator, colour = GREEN): Promise<number | null> {
  return picture.evaluate(async (element: HTMLCanvasElement | HTMLImageElement, wanted) => {
    if ("decode" in element) await element.decode();
    const bitmap = await createImageBitmap(element);
    const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d")!;
    pen.drawImage(bitmap, 0, 0);
    const { data, width } = pen.getImageData(0, 0, bitmap.width, bitmap.height);
    const [found, field] = [wanted, [255, 0, 0]].map((channels) => {
      let [left, right] = [Infinity, -Infinity];
      for (let at = 0; at < data.length; at += 4) {
        if (channels.some((channel, index) => Math.abs(data[at + index] - channel) > 20)) continue;
        [left, right] = [Math.min(left, (at / 4) % width), Math.max(right, ((at / 4) % width) + 1)];
      }
      return { left, right };
    });
    const place = (200 * ((found.left + found.right) / 2 - field.left)) / (field.right - field.left);
    return Number.isFinite(place) ? 5 * Math.round(place / 5) : null;
  }, colour);
}

const problemOf = ({ page }: Workbench): Locator => page.getByRole("alert", { name: "Picture problem" });

test("two runs show their own pictures: in the scenes, over the timeline and in the export", async ({
  launchApp,
  scratch,
  page: browser,
}) => {
  const runs = [recordWalker(scratch, "a"), recordWalker(scratch, "b", { stumbles: true })];
  const app = await launchApp([...runs, "--tick", "21"]);
  const bench = await Workbench.of(app);
  const placesIn = (...pictures: Locator[]): Promise<unknown> =>
    Promise.all(pictures.map((each) => placeOf(each)));
  await bench.expectTick(21);
  await bench.timeline.press("ArrowLeft");
  await expect.poll(() => placesIn(bench.scene("A"), bench.scene("B"))).toEqual([105, 100]);

  await test.step("the switch lights the pixels that differ", async () => {
    await bench.button("Highlight the pixels that differ").click();
    await expect(app.page.getByText("100 pixels differ")).toBeVisible();
    await bench.goTo(9);
    await expect(app.page.getByText("0 pixels differ", { exact: true })).toBeVisible();
    await bench.button("Highlight the pixels that differ").click();
  });

  await test.step("the export skips to the first difference, and has its pictures", async () => {
    const file = join(scratch, "diff.html");
    await app.answerSaveDialog(file);
    await app.clickMenu("exportDiff");
    await expect(app.page.getByText("Exported 1 change at tick 10")).toBeVisible();
    await browser.goto(pathToFileURL(file).href);
    expect(
      await placesIn(browser.getByAltText("Picture of A"), browser.getByAltText("Picture of B")),
    ).toEqual([55, 50]);
  });

  await test.step("hovering shows another tick, and leaves the playhead", async () => {
    const thumbnails = ["A", "B"].map((run) => app.page.getByAltText(`Thumbnail of run ${run} at tick 15`));
    // The window's own pointer may come in between, and end the hover.
    await expect(async () => {
      await app.page.mouse.move(...(await bench.pointAlong(bench.timeline, 0.5)));
      await expect(thumbnails[1]).toBeVisible();
      expect(await placesIn(...thumbnails)).toEqual([80, 75]);
    }).toPass();
    await bench.expectTick(10);
  });

  await test.step("the ghost lies over the picture, which zooms and gives picking", async () => {
    await bench.goTo(19);
    await expect.poll(() => placeOf(bench.scene())).toBe(100);
    await bench.scene().click();
    await expect(bench.selectedField).toContainText("hero");
    const area = await bench.countPixels(bench.scene(), GREEN);
    await bench.scene().press("PageUp");
    await expect.poll(() => bench.countPixels(bench.scene(), GREEN)).toBeGreaterThan(1.8 * area);
    await bench.press("g");
    await expect.poll(() => bench.countPixels(bench.scene(), [140, 115, 0])).toBeGreaterThan(area / 2);
  });
});

test("a render that writes, throws or hangs leaves the run as it was, and says why", async ({
  launchApp,
  scratch,
}) => {
  const mischief = `hero.x = -1;
    if (tick === 10) image("villain.png");
    if (tick === 25) for (;;);`;
  const bench = await Workbench.of(
    await launchApp([recordWalker(scratch, "a", { mischief }), "--tick", "10"]),
  );
  await expect(problemOf(bench)).toContainText(
    /threw at tick 10: .*no image "villain.png". It has hero.png.*a\.ts:\d+/,
  );
  await bench.goTo(12);
  await expect.poll(() => placeOf(bench.scene())).toBe(65);
  await expect(problemOf(bench)).toBeHidden();

  await bench.goTo(25);
  await expect(problemOf(bench)).toContainText("endless loop");
  await bench.goTo(13);
  await expect(bench.frame()).toContainText(/tick 13\s*verified/);
  await bench.button("Try again").click();
  await expect.poll(() => placeOf(bench.scene())).toBe(70);
});

/** The walker under a camera that moves fast. It paints only what has changed, and nothing at all at tick 20. */
const scrollerOf = (cameraSpeed: number): string => `export default {
  name: "scroller",
  init: () => ({ hero: { x: 5, y: 50 } }),
  step({ hero }) { hero.x += 5; },
  render({ canvas }) {
    const pen = Object.assign(canvas, { width: 200, height: 100 }).getContext("2d", { alpha: false });
    let lastX;
    return ({ hero }, { tick, view }) => {
      view(${cameraSpeed} * tick, 0, 200, 100);
      if (tick === 20) return;
      pen.fillStyle = "red";
      if (lastX === undefined) pen.fillRect(0, 0, 200, 100);
      else pen.fillRect(lastX - 5, 45, 10, 10);
      pen.fillStyle = "lime";
      pen.fillRect((lastX = hero.x) - 5, 45, 10, 10);
    };
  },
};`;

test("a picture holds nothing of another tick, and stays in view as the game's camera moves", async ({
  launchApp,
  scratch,
}) => {
  const runs = [recordSource(scratch, "a", scrollerOf(900)), recordSource(scratch, "b", scrollerOf(-900))];
  const app = await launchApp([...runs, "--tick", "5"]);
  const bench = await Workbench.of(app);
  const places = (): Promise<unknown> => Promise.all(["A", "B"].map((run) => placeOf(bench.scene(run))));
  await expect.poll(places).toEqual([30, 30]);
  await bench.goTo(20);
  await expect(problemOf(bench).first()).toContainText("painted nothing at this tick");
  await bench.goTo(8);
  await expect.poll(places).toEqual([45, 45]);

  await bench.scene("B").press("PageDown");
  await bench.scene("B").press("Alt+ArrowLeft");
  await bench.goTo(25);
  await expect.poll(places).toEqual([130, 130]);

  await test.step("a trail runs where a view file's draw puts the object", async () => {
    const view = join(scratch, "view.ts");
    writeFileSync(
      view,
      `export const render = ({ canvas }) => () => canvas.getContext("2d").fillRect(0, 0, 300, 150);
      export function draw({ hero }, scene) {
        scene.view(1000, 0, 200, 100);
        scene.circle(1000 + hero.x, 50, 4, { fill: "#00f", of: hero });
      }`,
    );
    await app.answerOpenDialog(view);
    await app.clickMenu("chooseView");
    if ((await app.page.locator("html").getAttribute("data-theme")) === "light")
      await bench.button("Switch theme").click();
    await expectClickSelects(bench.scene(), BLUE, bench.field("hero"));
    // It leads to the left, and so takes the middle of what is white along.
    const offset = async (): Promise<number> => {
      const [white, blue] = await middlesOf(bench.scene(), [255, 255, 255], BLUE);
      return white.x - blue.x;
    };
    await expect.poll(offset).toBeLessThan(-10);
  });
});

const viewOf = (colour: string): string => `
  export function render({ canvas }) {
    const pen = Object.assign(canvas, { width: 200, height: 100 }).getContext("2d");
    return ({ hero }) => {
      pen.fillStyle = "red";
      pen.fillRect(0, 0, 200, 100);
      pen.fillStyle = "${colour}";
      pen.fillRect(hero.x - 5, 45, 10, 10);
    };
  }`;

test("a view file paints an imported dump, and follows each save", async ({ launchApp, scratch }) => {
  const [dump, replay, view] = ["dump.jsonl", "dump.replay", "view.ts"].map((name) => join(scratch, name));
  const lines = [0, 1, 2].map((tick) => JSON.stringify({ tick, state: { hero: { x: 50 + 20 * tick } } }));
  writeFileSync(dump, lines.join("\n"));
  retick(scratch, "import", dump, "-o", replay);
  writeFileSync(view, viewOf("blue"));
  const app = await launchApp([replay, "--view", view, "--tick", "2"]);
  const bench = await Workbench.of(app);
  await expect.poll(() => placeOf(bench.scene(), BLUE)).toBe(90);

  writeFileSync(view, "export function render( {");
  await expect(problemOf(bench)).toContainText("view.ts:1");
  writeFileSync(view, viewOf("magenta"));
  await expect.poll(() => placeOf(bench.scene(), MAGENTA)).toBe(90);
  await expect(problemOf(bench)).toBeHidden();

  await test.step("another is chosen in the app, for a replay with code", async () => {
    await app.answerOpenDialog(recordWalker(scratch, "a"));
    await app.clickMenu("open");
    await expect(app.page).toHaveTitle(/a\.replay/);
    await bench.goTo(7);
    const other = join(scratch, "other.js");
    writeFileSync(
      other,
      viewOf("blue").replace("export function", "function") + "export default { render };",
    );
    await app.answerOpenDialog(other);
    await app.clickMenu("chooseView");
    await expect.poll(() => placeOf(bench.scene(), BLUE)).toBe(40);
    await bench.button("Stop using the view file").click();
    await expect.poll(() => placeOf(bench.scene())).toBe(40);
  });
});

test("without WebGL, the scene says so and shows the shapes", async ({ launchApp, scratch }) => {
  const replay = recordSource(
    scratch,
    "a",
    `export default {
      name: "cube",
      init: () => ({ cube: { x: 0, y: 0 } }),
      step({ cube }) { cube.x++; },
      render({ canvas }) {
        const gl = canvas.getContext("webgl2");
        return () => gl.clear(gl.COLOR_BUFFER_BIT);
      },
    };`,
  );
  const bench = await Workbench.of(
    await launchApp(["--disable-webgl", "--disable-gpu", "--disable-software-rasterizer", replay]),
  );
  await expect(problemOf(bench)).toContainText("needs WebGL");
  await bench.goTo(5);
  await expect(bench.scene()).toHaveAccessibleName("Scene of run A at tick 5, 1 shape");
});
