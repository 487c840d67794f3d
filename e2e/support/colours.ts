import { expect, type Locator } from "@playwright/test";

export type Colour = [red: number, green: number, blue: number, tolerance?: number];

/**
 * For each colour, the middle of the canvas's pixels that are near it, in CSS pixels, or NaN if there are none. They are
 * read from one picture, since the canvas changes its size as lanes appear.
 */
export function middlesOf(canvas: Locator, ...colours: Colour[]): Promise<{ x: number; y: number }[]> {
  return canvas.evaluate((element: HTMLCanvasElement, wanted) => {
    const { data, width } = element.getContext("2d")!.getImageData(0, 0, element.width, element.height);
    return wanted.map(([red, green, blue, tolerance = 50]) => {
      let [x, y, count] = [0, 0, 0];
      for (let at = 0; at < data.length / 4; at++) {
        const isNear = [red, green, blue].every(
          (channel, index) => Math.abs(data[4 * at + index] - channel) < tolerance,
        );
        if (!isNear || data[4 * at + 3] < 200) continue;
        [x, y, count] = [x + (at % width) + 0.5, y + Math.floor(at / width) + 0.5, count + 1];
      }
      return { x: x / count / devicePixelRatio, y: y / count / devicePixelRatio };
    });
  }, colours);
}

/** Clicks the middle of a colour, and expects a row of the tree to be selected. It looks again if the canvas has moved. */
export async function expectClickSelects(canvas: Locator, colour: Colour, row: Locator): Promise<void> {
  await expect(async () => {
    const [position] = await middlesOf(canvas, colour);
    expect(position.x).not.toBeNaN();
    await canvas.click({ position });
    await expect(row).toHaveAttribute("aria-selected", "true", { timeout: 5000 });
  }).toPass({ timeout: 60_000 });
}
