// First, as in a game.
import { definePhaserSimulation, recordPhaserGame } from "./index.ts";
import { readFileSync } from "node:fs";
import * as Phaser from "phaser";
import { startRun } from "retick";
import { expect, test } from "vitest";
import { imageSize } from "./image-size.ts";
import { StandInCanvas } from "./stand-in/index.ts";

const SPRITES = readFileSync(new URL("../../examples/platformer/public/sprites.png", import.meta.url));

async function play(scene, options = {}) {
  const simulation = definePhaserSimulation({ name: "test", game: { scene: { key: "level", ...scene } } });
  const run = await startRun(simulation, options);
  const steps = (count, input) => {
    for (let step = 0; step < count; step++) run.step(step === 0 ? input : undefined);
    return simulation.inspect(run.state).scenes.level;
  };
  return { run, steps };
}

test("shows the fields that the game has added, and few of Phaser's", async () => {
  class Bat extends Phaser.GameObjects.Sprite {
    _hunger = 2;
    speed = 5;
  }
  const { steps } = await play(
    {
      preload() {
        this.load.image("bat", "art/bat.png");
      },
      create() {
        this.bat = this.add.existing(new Bat(this, 10, 20, "bat")).setData("wings", 2);
        this.box = Object.assign(this.add.rectangle(1, 2, 3, 4), { prey: new Map([["first", this.bat]]) });
        this.kept = { scene: this, canvas: this.game.canvas, renderer: this.renderer, loader: this.load };
      },
    },
    { assets: { "public/art/bat.png": SPRITES } },
  );
  const { bat, box, kept, children } = steps(3);
  expect({ ...bat }).toEqual({
    ...{ id: 1, type: "Sprite", texture: "bat", frame: "__BASE", data: { wings: 2 }, _hunger: 2, speed: 5 },
    ...{ x: 10, y: 20, rotation: 0, scaleX: 1, scaleY: 1, flipX: false, flipY: false, alpha: 1, depth: 0 },
    ...{ state: 0, active: true, visible: true },
  });
  expect(bat.constructor.name).toBe("Bat");
  expect(children[0]).toBe(bat);
  expect(box.prey.get("first")).toBe(bat);
  expect(kept).toEqual({
    scene: "(scene level)",
    canvas: "(of the page)",
    renderer: "(of the page)",
    loader: "(LoaderPlugin)",
  });
});

test("tweens, timers, timeouts and events follow the ticks", async () => {
  const { steps } = await play({
    create() {
      this.log = [];
      this.tweens.add({ targets: (this.dot = { x: 0 }), x: 60, duration: 1000 });
      this.time.delayedCall(250, () => this.log.push("timer"));
      setTimeout(() => this.log.push("timeout"), 100);
      window.clearTimeout(window.setTimeout(() => this.log.push("cleared"), 100));
      this.input.keyboard.on("keydown-SPACE", () => this.log.push("space"));
      this.input.on("pointerdown", ({ x, y }) => this.log.push(`${x} ${y}`));
    },
  });
  const before = steps(10);
  expect(before.log).toEqual(["timeout"]);
  const tap = [
    { type: "keydown", keyCode: 32 },
    { type: "keyup", keyCode: 32 },
  ];
  const after = steps(30, [...tap, ...tap, { type: "mousedown", x: 30, y: 40, buttons: 1 }]);
  expect(after.log).toEqual(["timeout", "space", "space", "30 40", "timer"]);
  expect(after.dot.x - before.dot.x).toBeCloseTo(30);
});

test("the seed decides what Phaser's generator gives", async () => {
  async function rollWith(seed) {
    const create = function () {
      this.roll = Phaser.Math.RND.integer();
    };
    return (await play({ create }, { seed })).steps(2).roll;
  }
  expect(await rollWith(1)).toBe(await rollWith(1));
  expect(await rollWith(1)).not.toBe(await rollWith(2));
});

test("says what is wrong with an input, a missing file or a call", async () => {
  const { run } = await play({ create() {} });
  run.step();
  expect(() => run.step({ left: true })).toThrow("is a list of events");
  const preload = function () {
    this.load.json("map", "map.json");
  };
  const { steps } = await play({ preload });
  expect(() => steps(3)).toThrow('The game loads "map.json", but the run has no asset');
  expect(() => definePhaserSimulation({ name: "test" })).toThrow("needs `game`");
  await expect(recordPhaserGame({ name: "test" })).rejects.toThrow("from definePhaserSimulation");
});

test("a canvas that is cleared and drawn again keeps only its last drawing, with its settings", () => {
  const { context } = new StandInCanvas();
  context.font = "8px serif";
  for (const text of ["1", "2", "3"]) {
    context.clearRect(0, 0, 300, 150);
    context.fillText(text, 0, 0);
  }
  const calls = [];
  for (let call = context.lastCall; call; call = call.previous) calls.unshift(`${call.name} ${call.args}`);
  expect(calls).toEqual(["font 8px serif", "resetTransform ", "fillText 3,0,0"]);
});

test.each([
  ["PNG", SPRITES.toString("hex"), 192, 16],
  ["GIF", "474946383961 2c01 0200", 300, 2],
  ["JPEG", "ffd8 ffe0 0004 0000 ffc2 0011 08 0002 012c", 300, 2],
  ["lossy WebP", "52494646 00000000 57454250 56503820 00000000 000000 9d012a 2c01 0200", 300, 2],
  ["lossless WebP", "52494646 00000000 57454250 5650384c 00000000 2f 2b410000", 300, 2],
  ["extended WebP", "52494646 00000000 57454250 56503858 0a000000 00000000 2b0100 010000", 300, 2],
])("reads the size of a %s file", (_, hex, width, height) => {
  expect(imageSize(Buffer.from(hex.replaceAll(" ", "").padEnd(80, "0"), "hex"))).toEqual({ width, height });
});
