import { expect, test } from "vitest";
import { Images } from "./images.ts";

const imageOf = (...names: string[]) => ({ names, bitmap: names[0] as unknown as ImageBitmap });

const images = new Images([
  imageOf("../art/hero.png", "/assets/hero-4f2a.png"),
  imageOf("day/tile.png"),
  imageOf("night/tile.png"),
  { names: ["torn.png"] },
]);

test.each(["../art/hero.png", "hero.png", "./art/hero.png?v=2", "https://game.example/assets/hero-4f2a.png"])(
  "an image is found as %s",
  (name) => expect(images.find(name)).toBe("../art/hero.png"),
);

test.each([
  ["tile.png", 'Several images match "tile.png": day/tile.png, night/tile.png.'],
  ["ero.png", 'The replay has no image "ero.png". It has ../art/hero.png, day/tile.png'],
  ["torn.png", 'The image "torn.png" cannot be read.'],
])("%s gives no image, and the reason", (name, reason) => {
  expect(images.find(name)).toBeUndefined();
  expect(images.describeAbsence(name)).toContain(reason);
});
