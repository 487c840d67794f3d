import { createRequire } from "node:module";
import { dirname } from "node:path";

let root: string | undefined;

/** The folder of the installed `retick` package, from its sources and from each built entry alike. */
export function packageRoot(): string {
  return (root ??= dirname(createRequire(import.meta.url).resolve("retick/package.json")));
}
