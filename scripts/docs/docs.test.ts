import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { RETICK } from "../../cli/testing/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const COMMAND = /^(npx )?retick /;

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const project = mkdtempSync(join(tmpdir(), "retick-docs-"));
const folderOf = (page) => join(project, page.replace(/\W/g, "-"));

function blocksOf(page) {
  return [...textOf(page).matchAll(/^```(.*)\n([^]*?)^```$/gm)]
    .filter(([, language]) => /^(ts|js|sh run|jsonl \S+)$/.test(language))
    .map(([, language, code], at) => ({
      code,
      file:
        language === "sh run"
          ? undefined
          : (/^\/\/ (\S+\.m?[jt]s)\n/.exec(code)?.[1] ?? language.split(" ")[1] ?? `block-${at}.${language}`),
    }));
}

function run(cwd, ...args) {
  const env = { ...process.env, RETICK_HOME: join(project, ".home") };
  const { status, stdout, stderr } = spawnSync(args[0], args.slice(1), { cwd, env, encoding: "utf8" });
  return { status, output: `${args.join(" ")}\n${stdout}${stderr}` };
}

// A user's project, outside the checkout, with the built package installed.
beforeAll(() => {
  mkdirSync(join(project, "node_modules"));
  for (const name of readdirSync(join(ROOT, "node_modules")))
    symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
  symlinkSync(ROOT, join(project, "node_modules", "retick"));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: "es2023",
    module: "nodenext",
    allowImportingTsExtensions: true,
    types: ["node"],
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  for (const page of PAGES) {
    mkdirSync(folderOf(page));
    for (const { code, file } of blocksOf(page).filter(({ file }) => file)) {
      mkdirSync(dirname(join(folderOf(page), file)), { recursive: true });
      writeFileSync(join(folderOf(page), file), code);
    }
  }
  // The README wraps the reader's own game.
  copyFileSync(join(folderOf("docs/getting-started.md"), "game.ts"), join(folderOf("README.md"), "game.ts"));
});

afterAll(() => rmSync(project, { recursive: true }));

test("the code in the docs compiles against the built types", () => {
  const { status, output } = run(project, process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"));
  expect(status, output).toBe(0);
});

test.each(PAGES.filter((page) => blocksOf(page).length > 0))("the code in %s runs", (page) => {
  for (const { code, file } of blocksOf(page)) {
    // Plain scripts are no modules, and like dumps they are only for the commands.
    if (file && /\.js(onl)?$/.test(file)) continue;
    if (file) {
      // Compiled first: through a loader, each of the library's modules would take a round trip to another thread.
      const [source, outfile] = [join(folderOf(page), file), join(folderOf(page), `${file}.mjs`)];
      buildSync({ entryPoints: [source], outfile, bundle: true, format: "esm", packages: "external" });
      const { status, output } = run(folderOf(page), process.execPath, outfile);
      expect(status, output).toBe(0);
      continue;
    }
    for (const line of code.trim().split("\n")) {
      expect(line).toMatch(COMMAND);
      // Split here, since Windows has no `sh`.
      const words = [...line.replace(COMMAND, "").matchAll(/'([^']*)'|\S+/g)];
      const args = words.map(([word, quoted]) => quoted ?? word);
      const { status, output } = run(folderOf(page), process.execPath, RETICK, ...args);
      // These commands exit with 1 when they find what the page set them to find.
      expect(/retick (diff|explain)/.test(line) ? [1] : [0], output).toContain(status);
    }
  }
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const prose = textOf(page)
    .replace(/^```[^]*?^```$/gm, "")
    .replace(/`[^`]*`/g, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
