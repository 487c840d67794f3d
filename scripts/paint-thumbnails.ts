// `npm run thumbnails` paints the start screen's picture of each sample, or of those whose titles are given. Each is the
// app's own thumbnail of the sample's last run, so build first. Chromium has WebGL even on a machine with no GPU.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium, type Page } from "@playwright/test";
import { OpenCommand } from "../e2e/support/open-command.ts";
import { thumbnailPathOf } from "../host/samples.ts";
import samples from "../replays/samples.json" with { type: "json" };
import { REPLAYS } from "./samples/examples.ts";
import { findChromium, SOFTWARE_WEBGL } from "./setup/system-packages.mjs";

/** `tick` is the one to paint, where that is not the middle one. */
type Sample = { title: string; files: string[]; tick?: number };

/** Keeps the user's theme out of the pictures, and the samples out of their recent files. */
const home = mkdtempSync(join(tmpdir(), "retick-thumbnails-"));

async function toWebp(image: HTMLImageElement): Promise<string> {
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.naturalWidth,
    height: image.naturalHeight,
  });
  canvas.getContext("2d")!.drawImage(image, 0, 0);
  return canvas.toDataURL("image/webp", 0.85).split(",")[1];
}

async function paint(page: Page, { title, files, tick }: Sample): Promise<void> {
  const command = new OpenCommand(["--browser", join(REPLAYS, files.at(-1)!)], {
    env: { RETICK_HOME: home },
  });
  try {
    await page.goto((await command.opened).url);
    await page.getByRole("img", { name: "Scene of run A" }).waitFor();
    await page.getByRole("status").filter({ hasText: "Painting" }).waitFor({ state: "hidden" });
    const timeline = page.getByRole("slider", { name: "Timeline" });
    const share = tick === undefined ? 0.5 : tick / Number(await timeline.getAttribute("aria-valuemax"));
    await timeline.hover({ position: { x: share * (await timeline.boundingBox())!.width, y: 10 } });
    const base64 = await page.getByAltText("Thumbnail of run A").evaluate(toWebp);
    const path = thumbnailPathOf(REPLAYS, title);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, base64, "base64");
    console.error(path);
  } finally {
    await command.stop();
  }
}

const titles = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: findChromium(), args: SOFTWARE_WEBGL });
try {
  const page = await browser.newPage({ deviceScaleFactor: 2, colorScheme: "dark" });
  page.setDefaultTimeout(300_000);
  for (const sample of samples)
    if (titles.length === 0 || titles.includes(sample.title)) await paint(page, sample);
} finally {
  await browser.close();
  rmSync(home, { recursive: true });
}
