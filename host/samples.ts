import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { SampleEntry } from "./protocol.ts";

interface ListedSample {
  title: string;
  description: string;
  files: string[];
}

/** The samples whose recordings are there: some are made by the build, and may be missing. */
export async function listSamples(packageRoot: string): Promise<SampleEntry[]> {
  const folder = join(packageRoot, "replays");
  const listing = await readFile(join(folder, "samples.json"), "utf8").catch(() => "[]");
  return (JSON.parse(listing) as ListedSample[])
    .map(({ title, description, files }) => ({
      title,
      description,
      paths: files.map((name) => join(folder, name)),
    }))
    .filter(({ paths }) => paths.every((path) => existsSync(path)));
}
