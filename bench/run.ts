// `npm run bench [suite…]`: runs the files of suites/ and prints their rows as Markdown tables.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { cpus } from "node:os";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import type { Row } from "./measure.ts";

const SUITES = fileURLToPath(new URL("suites/", import.meta.url));
// Inside node_modules, so that a bundle finds the packages that it leaves out.
const BUNDLES = fileURLToPath(new URL("../node_modules/.cache/retick-bench/", import.meta.url));

/** Lets bundled code find the files beside its source. */
const keepModuleUrls: Plugin = {
  name: "keep-module-urls",
  setup(bundler) {
    bundler.onLoad({ filter: /\.(ts|mjs)$/ }, async ({ path }) => {
      const url = JSON.stringify(pathToFileURL(path).href);
      const source = await readFile(path, "utf8");
      return { contents: source.replace(/(?<!["'`])\bimport\.meta\.url\b/g, () => url), loader: "ts" };
    });
  },
};

/** Bundled as a game would be, and in a process of its own: a loader or an earlier suite would skew the figures. */
async function runSuite(name: string): Promise<Row[] | undefined> {
  const outfile = `${BUNDLES}${name}.mjs`;
  const contents = `import suite from "./${name}.ts"; process.send(await suite(), () => process.exit());`;
  await build({
    stdin: { contents, resolveDir: SUITES },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [keepModuleUrls],
  });
  let rows: Row[] | undefined;
  // A suite's own output goes to standard error, which leaves standard output to the report.
  const child = fork(outfile, { execArgv: ["--expose-gc"], stdio: ["ignore", 2, 2, "ipc"] });
  child.on("message", (message) => (rows = message as Row[]));
  await once(child, "close");
  return rows;
}

function markdownTable(rows: Row[]): string {
  const verdict = (met?: boolean): string => (met === undefined ? "" : met ? "yes" : "no");
  const lines = [
    ["work", "Retick", "peer", "target", "met"],
    ...rows.map(({ work, ours, peer, target, met }) => [work, ours, peer, target, verdict(met)]),
  ];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

const available = (await readdir(SUITES))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => basename(file, ".ts"));
const requested = process.argv.slice(2);
const unknown = requested.filter((name) => !available.includes(name));
if (unknown.length > 0) {
  console.error(`There is no suite named ${unknown.join(" or ")}. The suites are: ${available.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of requested.length > 0 ? requested : available) {
  const rows = await runSuite(name).catch((error: unknown) => void console.error(error));
  console.log(`\n## ${name}\n\n${rows ? markdownTable(rows) : "The suite failed."}`);
  if (!rows) process.exitCode = 1;
}
