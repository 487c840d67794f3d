// `npm run build` builds every part; `npm run build -- core cli` builds only those.
import { buildApp } from "./build/app.ts";
import { buildCli } from "./build/cli.ts";
import { buildCore } from "./build/core.ts";
import { buildSamples } from "./build/samples.ts";
import { buildToolchain } from "./build/toolchain.ts";
import { buildTypes } from "./build/types.ts";

/** In the order of building: a part may use those above it. */
const PARTS: Record<string, () => Promise<void>> = {
  core: buildCore,
  toolchain: buildToolchain,
  cli: buildCli,
  app: buildApp,
  types: buildTypes,
  samples: buildSamples,
};

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

for (const [name, buildPart] of Object.entries(PARTS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const startMs = performance.now();
  await buildPart();
  console.error(`Built ${name} in ${Math.round(performance.now() - startMs)} ms`);
}
