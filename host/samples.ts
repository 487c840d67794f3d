import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { SampleEntry } from "./protocol.ts";

const ListingSchema = v.array(
  v.object({ title: v.string(), description: v.string(), files: v.array(v.string()) }),
);

/** `folder` is that of the samples. */
export const thumbnailPathOf = (folder: string, title: string): string =>
  join(folder, "thumbnails", `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.webp`);

/** The samples whose recordings are there: some are made by the build, and may be missing. */
export async function listSamples(packageRoot: string): Promise<SampleEntry[]> {
  const folder = join(packageRoot, "replays");
  const listing = await readFile(join(folder, "samples.json"), "utf8").catch(() => "[]");
  const samples = v.parse(ListingSchema, JSON.parse(listing)).map(async ({ title, description, files }) => ({
    title,
    description,
    paths: files.map((name) => join(folder, name)),
    thumbnail: await readFile(thumbnailPathOf(folder, title), "base64").then(
      (base64) => `data:image/webp;base64,${base64}`,
      () => undefined,
    ),
  }));
  return (await Promise.all(samples)).filter(({ paths }) => paths.every((path) => existsSync(path)));
}
