import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { npmCommand, ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";

test.describe.configure({ timeout: 900_000 });
test.use({ usesRegistry: true });

const NOT_IN_A_CLONE = /^(node_modules|dist|release|test-results|\.git)$/;
const ENTRIES = [
  "capture",
  "node",
  "browser",
  "vite",
  "webpack",
  "rollup",
  "esbuild",
  "eslint",
  "standalone",
];

const gameOn = (library: string) => `
import { defineSimulation, Fixed } from "${library}";

export default defineSimulation({
  name: "walk",
  init: () => ({ x: Fixed.fromInt(0), roll: 0 }),
  step(state, ctx) {
    state.x = Fixed.add(state.x, Fixed.fromInt(1));
    state.roll = Number(ctx.random.nextU64() % 1000n);
    // @ts-expect-error The state's type is inferred, which shows that the types have arrived.
    void state.missing;
  },
});
`;

const COMMONJS_GAME = `${gameOn("retick")}
import { fileSink } from "retick/node";
import { retick } from "retick/webpack";

// @ts-expect-error The options' type has arrived too.
export const plugins = () => [retick({ code: "elsewhere" }), fileSink];
`;

function run(cwd: string, [program, ...args]: string[], status = 0): string {
  // The checkout's npm settings and programs must not reach the game's folder.
  const outside = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|command|config_local_prefix)/.test(name),
  );
  const env = { ...Object.fromEntries(outside), RETICK_HOME: join(cwd, ".retick") };
  const outcome = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  expect(outcome.status, `${program} ${args.join(" ")}\n${outcome.stdout}${outcome.stderr}`).toBe(status);
  return outcome.stdout;
}

function pack(scratch: string, ...args: string[]): string {
  run(ROOT, [...npmCommand(), "pack", "--pack-destination", scratch, ...args]);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz"))!,
  );
}

/** Commits the working tree, so that the test sees what is not committed yet. */
function gitUrl(scratch: string): string {
  const repository = join(scratch, "repository");
  cpSync(ROOT, repository, { recursive: true, filter: (path) => !NOT_IN_A_CLONE.test(basename(path)) });
  const author = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.invalid",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...author, "commit", "-qm", "Snapshot"],
  ])
    run(repository, ["git", ...args]);
  return `git+${pathToFileURL(repository).href}`;
}

function installGame(scratch: string, source: string, files: Record<string, string>): string {
  const game = join(scratch, "my gäme");
  mkdirSync(game);
  for (const [name, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files }))
    writeFileSync(join(game, name), text);
  run(game, [
    ...npmCommand(),
    "install",
    "--allow-git=root",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
    source,
  ]);
  expect(existsSync(join(game, "node_modules/electron"))).toBe(false);
  return game;
}

function checkTypes(game: string, ...args: string[]): void {
  const tsc = [
    process.execPath,
    join(ROOT, "node_modules/typescript/bin/tsc"),
    "--noEmit",
    "--strict",
    "--skipDefaultLibCheck",
    "--target",
    "es2022",
  ];
  const oldResolution = ["--moduleResolution", "node10", "--ignoreDeprecations", "6.0"];
  const modes = args.includes("game.cts")
    ? [["node16"], ["commonjs", ...oldResolution]]
    : [["nodenext"], ["preserve"]];
  for (const mode of modes) run(game, [...tsc, "--module", ...mode, ...args]);
}

for (const [origin, sourceIn] of Object.entries({ "a tarball": pack, "a git URL": gitUrl })) {
  test(`from ${origin}, the library imports with its types, and retick records, compares and opens`, async ({
    scratch,
    retickOpen,
    page,
  }) => {
    const entries = ENTRIES.map((entry) => `export * as ${entry} from "retick/${entry}";`).join("\n");
    const game = installGame(scratch, sourceIn(scratch), {
      "game.ts": gameOn("retick"),
      "game.cts": COMMONJS_GAME,
      "entries.ts": entries,
      "entries.js": entries,
    });
    // Both origins hold the output of one build, so its types are checked in every way only once.
    if (sourceIn === pack) checkTypes(game, "game.ts");
    // Some entries' types refer to build tools and ESLint, which this game does not have.
    checkTypes(game, "--skipLibCheck", "game.cts");
    checkTypes(game, "--skipLibCheck", "game.ts", "entries.ts");
    run(game, [process.execPath, "entries.js"]);

    const retick = [...npmCommand(), "exec", "--no", "--", "retick"];
    for (const seed of ["1", "2"])
      run(game, [...retick, "record", "game.ts", "--seed", seed, "--ticks", "20", "-o", `${seed}.replay`]);
    run(game, [...retick, "verify", "1.replay"]);
    const { changes } = JSON.parse(
      run(game, [...retick, "diff", "1.replay", "2.replay", "--tick", "5", "--json"], 1),
    );
    expect(changes).toContainEqual(expect.objectContaining({ path: "roll" }));

    const noElectron = {
      ELECTRON_OVERRIDE_DIST_PATH: "",
      RETICK_APP: "",
      XDG_CACHE_HOME: join(scratch, "cache"),
      PATH: "",
    };
    const command = retickOpen(["1.replay", "--tick", "5"], {
      command: [join(game, "node_modules/retick/dist/cli/retick.js"), "open"],
      cwd: game,
      env: noElectron,
    });
    await page.goto((await command.opened).url);
    await expect(page.getByRole("tree", { name: /^State/ })).toContainText("roll");
    expect(command.notices).toMatch(/not installed[^]*npm install --save-dev electron/);
  });
}

test("sim-core packs by itself", ({ scratch }) => {
  const game = installGame(scratch, pack(scratch, "--workspace", "sim-core"), {
    "game.ts": gameOn("@retick/sim-core"),
    "main.js": `
      import "@retick/sim-core/capture";
      import { Replay, startRecording } from "@retick/sim-core";
      const run = await startRecording({ name: "count", init: () => ({ n: 0 }), step: (state) => void state.n++ }, { seed: 1 });
      for (let tick = 0; tick < 3; tick++) run.step(null);
      console.log(JSON.stringify((await Replay.open(await run.finish())).lastTick));`,
  });
  checkTypes(game, "game.ts");
  expect(run(game, [process.execPath, "main.js"])).toBe("3\n");
});
