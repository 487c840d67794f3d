import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { SampleEntry } from "./protocol.ts";

const ListingSchema = v.array(
  v.object({ title: v.string(), description: v.string(), files: v.array(v.string()) }),
);

/** The samples whose recordings are there: some are made by the build, and may be missing. */
export async function listSamples(packageRoot: string): Promise<SampleEntry[]> {
  const folder = join(packageRoot, "replays");
  const listing = await readFile(join(folder, "samples.json"), "utf8").catch(() => "[]");
  return v
    .parse(ListingSchema, JSON.parse(listing))
    .map(({ title, description, files }) => ({
      title,
      description,
      paths: files.map((name) => join(folder, name)),
    }))
    .filter(({ paths }) => paths.every((path) => existsSync(path)));
}
