import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder of the installed `retick` package, from its sources and from each built entry alike. */
export function packageRoot(): string {
  return dirname(createRequire(import.meta.url).resolve("retick/package.json"));
}
