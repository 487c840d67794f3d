import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { PNG } from "pngjs";
import { ROOT } from "../scripts/setup/programs.mjs";
import { type Colour, expectClickSelects, middlesOf } from "./support/colours.ts";
import { expect, test } from "./support/fixtures.ts";
import { recordSource } from "./support/own-simulations.ts";
import { Workbench } from "./support/workbench.ts";

type Rgb = [number, number, number];

const RED: Rgb = [220, 0, 0];
const GREEN: Rgb = [0, 220, 0];
const BLUE: Rgb = [0, 0, 220];
const WHITE: Rgb = [255, 255, 255];
const DIFFERS: Rgb = [255, 127, 176];
const GHOST: Rgb = [242, 176, 79];
/** Of the crates example, as its light shows them. */
const PORTER: Colour = [195, 168, 72, 15];
const BALL: Colour = [137, 106, 200, 18];

/** How far the middle of one colour lies to the right of another's, and below it. */
async function offsetOf(canvas: Locator, colour: Colour, from: Colour): Promise<{ x: number; y: number }> {
  const [a, b] = await middlesOf(canvas, colour, from);
  return { x: a.x - b.x, y: a.y - b.y };
}

async function inDarkTheme(app: Parameters<typeof Workbench.of>[0]): Promise<Workbench> {
  const bench = await Workbench.of(app);
  if ((await app.page.locator("html").getAttribute("data-theme")) === "light")
    await bench.button("Switch theme").click();
  return bench;
}

/** A crate that comes down on a floor at tick 10, and either stays or falls through. */
const yard = (lowest: number): string => `export default {
  name: "drawn",
  init: () => ({ crate: { x: 0, y: 3, z: 0 }, ball: { x: 2, y: 0.5, z: 1 } }),
  step({ crate }) { crate.x -= 0.05; crate.y = Math.max(${lowest}, crate.y - 0.25); },
  draw({ crate, ball }, scene) {
    scene.view3d({ position: [0, 6, 16], background: "#000" });
    scene.box(crate, 1, { fill: "#f00", of: crate });
    scene.sphere(ball, 0.5, { fill: "#0f0", of: ball });
    scene.box([0, -0.1, 0], [7, 0.2, 7], { fill: "#335" });
  },
};`;

test("solids hide each other, and can be orbited, picked, trailed and compared", async ({
  launchApp,
  scratch,
}) => {
  const files = [recordSource(scratch, "falls", yard(-9)), recordSource(scratch, "stays", yard(0.5))];
  const bench = await inDarkTheme(await launchApp([...files, "--tick", "10"]));
  const scene = bench.scene();
  const count = (colour: Rgb, of = scene) => bench.countPixels(of, colour);
  await expect(scene).toHaveAccessibleName(/tick 10, 3 shapes in 3D/);
  await expect.poll(() => count(RED)).toBeGreaterThan(20);
  expect(await count(DIFFERS)).toBe(0);

  await bench.goTo(15);
  await expect.poll(() => count(DIFFERS)).toBeGreaterThan(0);
  await expect.poll(() => count(RED)).toBe(0);
  await expect.poll(() => count(RED, bench.scene("B"))).toBeGreaterThan(20);
  await bench.goTo(30);
  await expect.poll(async () => (await offsetOf(scene, RED, GREEN)).y).toBeGreaterThan(20);

  await expectClickSelects(scene, RED, bench.field("crate"));
  // The trail leads up from the crate, and so lifts the middle of what is white.
  await expect.poll(async () => (await offsetOf(scene, WHITE, RED)).y).toBeLessThan(-8);

  // Half a turn takes the ball to the other side of the crate, in both scenes.
  const ballOffset = async () => (await offsetOf(bench.scene("B"), GREEN, RED)).x;
  await expect.poll(ballOffset).toBeGreaterThan(10);
  const box = (await scene.boundingBox())!;
  const { mouse } = bench.page;
  await mouse.move(box.x + 10, box.y + 60);
  await mouse.down();
  await mouse.move(box.x + 400, box.y + 60, { steps: 3 });
  await mouse.up();
  await expect.poll(ballOffset).toBeLessThan(-10);
  await expectClickSelects(scene, GREEN, bench.field("ball"));

  await bench.button("Second run as a ghost").click();
  await expect(bench.scene("B")).toHaveCount(0);
  await expect.poll(() => count(GHOST)).toBeGreaterThan(0);
});

test("without a draw, objects with a z are dots in 3D, with a legend", async ({ launchApp, scratch }) => {
  const source = `export default {
    name: "dots",
    init: () => ({ bodies: Array.from({ length: 13 }, (_, id) =>
      ({ id, kind: id ? "barrel" : "crate", x: id % 3, y: id ? id % 2 : 2, z: Math.floor(id / 3) })) }),
    step({ bodies }) { bodies[0].y -= 0.15; },
  };`;
  const bench = await Workbench.of(await launchApp([recordSource(scratch, "dots", source)]));
  const scene = bench.scene();
  await expect(scene).toHaveAccessibleName(/13 shapes in 3D/);
  const legend = bench.page.getByRole("list", { name: "Legend" }).getByRole("listitem");
  await expect(legend).toHaveText(["barrel 12", "crate 1"]);
  await expect(bench.button("Z is up")).toHaveAttribute("aria-pressed", "false");
  // A dot is shaded, and so a little darker than its swatch.
  const swatches = await legend.locator("i").evaluateAll((all) => all.map(({ style }) => style.background));
  const [barrel, crate] = swatches.map(
    (swatch) => [...swatch.match(/\d+/g)!.map((channel) => 0.85 * Number(channel)), 20] as Colour,
  );
  await expect.poll(async () => (await offsetOf(scene, crate, barrel)).y).toBeLessThan(-10);
  await bench.goTo(30);
  await expect.poll(async () => (await offsetOf(scene, crate, barrel)).y).toBeGreaterThan(10);
  await expectClickSelects(scene, crate, bench.field("bodies[id=0]"));
});

const territory = (stray: number): string => `import sheet from "./sheet.png";
export default {
  name: "drawn",
  init: () => ({ land: new Uint8Array(1e6), hero: { x: 700, y: 100 } }),
  step({ land }, { tick }) { if (tick === 20) land[600_301] = ${stray}; },
  draw({ land, hero }, scene) {
    scene.grid(land, 1000, ["#222", "#333"]);
    const source = { x: 2, y: 0, width: 2, height: 2 };
    scene.image(sheet, hero.x, hero.y, 200, 200, { source, angle: Math.PI / 2, of: hero });
    scene.image("lost.png", 0, 0, 100, 100);
  },
};`;

test("sprites are cut and turned, and one cell that differs among a million is marked and picked", async ({
  launchApp,
  scratch,
}) => {
  const sheet = new PNG({ width: 4, height: 2 });
  sheet.data.set([RED, RED, GREEN, GREEN, RED, RED, BLUE, BLUE].flatMap((colour) => [...colour, 255]));
  writeFileSync(join(scratch, "sheet.png"), PNG.sync.write(sheet));
  const bench = await inDarkTheme(
    await launchApp([
      recordSource(scratch, "a", territory(0)),
      recordSource(scratch, "b", territory(1)),
      "--tick",
      "19",
    ]),
  );
  const scene = bench.scene();
  await expect.poll(() => bench.countPixels(scene, GREEN)).toBeGreaterThan(100);
  expect([await bench.countPixels(scene, RED), await bench.countPixels(scene, DIFFERS)]).toEqual([0, 0]);
  // A quarter turn takes the sprite's upper half to the right.
  const offset = await offsetOf(scene, GREEN, BLUE);
  expect([offset.x > 5, Math.abs(offset.y) < 2]).toEqual([true, true]);
  await expect(bench.page.getByRole("list", { name: "Notices" }).first()).toContainText(
    'The replay has no image "lost.png". It has sheet.png.',
  );
  await expectClickSelects(scene, GREEN, bench.field("hero"));

  await bench.goTo(20);
  await expect.poll(() => bench.countPixels(scene, DIFFERS)).toBeGreaterThan(0);
  // Zooming in on the mark narrows it to the cell. A canvas that changes its size meanwhile can lose it from view.
  await expect(async () => {
    await bench.press("Shift+F");
    for (let turn = 0; turn < 4; turn++) {
      const [box, [{ x, y }]] = [(await scene.boundingBox())!, await middlesOf(scene, DIFFERS)];
      expect(x).not.toBeNaN();
      await scene.dispatchEvent("wheel", { deltaY: -600, clientX: box.x + x, clientY: box.y + y });
    }
    expect(await bench.countPixels(scene, DIFFERS)).toBeGreaterThan(0);
  }).toPass({ timeout: 60_000 });
  await expectClickSelects(scene, DIFFERS, bench.field("land[600301]"));
});

test("three.js paints the crates in the browser, and a click on its picture picks the body", async ({
  openInBrowser,
}) => {
  // Two libraries are loaded and rewritten, and the shaders are compiled in software.
  test.slow();
  const page = await openInBrowser([join(ROOT, "replays/library-crates.replay"), "--tick", "100"]);
  const bench = new Workbench(page);
  const scene = bench.scene();
  const expectPicture = (tick: number) =>
    expect(scene).toHaveAccessibleName(new RegExp(`tick ${tick}, the game's picture`), { timeout: 240_000 });
  await expectPicture(100);
  await expect(page.getByRole("alert", { name: "Picture problem" })).toHaveCount(0);
  await expectClickSelects(scene, PORTER, bench.field("bodies[id=0]"));

  // The balls have rolled down the ramp, and are back above it in an earlier tick.
  const ballsOffset = async () => (await offsetOf(scene, BALL, PORTER)).y;
  const rolled = await ballsOffset();
  await bench.goTo(1);
  await expectPicture(1);
  await expect.poll(ballsOffset).toBeLessThan(rolled - 30);

  await bench.button("The game's own picture").click();
  await expect(scene).toHaveAccessibleName(/tick 1, 23 shapes in 3D/);
  await expect.poll(ballsOffset).toBeLessThan(rolled - 30);
});
