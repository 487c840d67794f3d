import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { buildFromJson, buildToJson } from "./build-json.ts";
import { SimulationWatch } from "./simulation-watch.ts";
import { folderWith, writeFiles } from "./testing/folder.ts";

const SIMULATION =
  'import { speed } from "./rules.ts"; export default { name: "s", init: () => ({ speed }), step() {} };';
const rules = (speed: number) => `export const speed = ${speed};`;
const codeWith = (text: string) => ({ name: "sim.ts", code: expect.stringContaining(text) });

function watch(files: Record<string, string>) {
  const folder = folderWith(files);
  vi.stubEnv("RETICK_HOME", join(folder, "home"));
  const watcher = new SimulationWatch(join(folder, "sim.ts"));
  onTestFinished(() => watcher.stop());
  return { folder, watcher };
}

it("builds again when an imported file is saved, in place or by renaming", async () => {
  const { folder, watcher } = watch({ "sim.ts": SIMULATION, "rules.ts": rules(111) });
  expect(await watcher.next()).toMatchObject(codeWith("speed = 111"));
  writeFiles(folder, { "rules.ts": rules(222) });
  expect(await watcher.next()).toMatchObject(codeWith("speed = 222"));
  writeFiles(folder, { draft: rules(333) });
  renameSync(join(folder, "draft"), join(folder, "rules.ts"));
  expect(await watcher.next()).toMatchObject(codeWith("speed = 333"));
});

it("reports a failed build, and recovers when a missing file appears", async () => {
  const { folder, watcher } = watch({ "sim.ts": SIMULATION });
  expect(await watcher.next()).toMatchObject({ error: expect.stringContaining("rules.ts") });
  writeFiles(folder, { "rules.ts": rules(111) });
  expect(await watcher.next()).toMatchObject(codeWith("speed = 111"));
});

it("runs nothing, and ends a wait when stopped", async () => {
  const { watcher } = watch({ "sim.ts": "globalThis.watchedCodeRan = true; export default {};" });
  expect(await watcher.next()).toMatchObject(codeWith("watchedCodeRan"));
  expect(globalThis).not.toHaveProperty("watchedCodeRan");
  const waiting = watcher.next();
  watcher.stop();
  expect(await waiting).toBeUndefined();
});

it("brings and watches the assets that the sources name, and no other file", async () => {
  const { folder, watcher } = watch({
    "sim.ts": `${rules(1)} const LEVEL = "maps/one é.json"; export default { setup: (ctx) => ctx.asset(LEVEL) };`,
    "maps/one é.json": "é",
    "maps/other.json": "{}",
  });
  const assetsInBrowser = async () => {
    const built = buildFromJson(JSON.parse(JSON.stringify(buildToJson(await watcher.next()))));
    return built && "assets" in built && built.assets;
  };
  expect(await assetsInBrowser()).toEqual({ "maps/one é.json": Uint8Array.of(0xc3, 0xa9) });
  writeFiles(folder, { "maps/one é.json": "A" });
  expect(await assetsInBrowser()).toEqual({ "maps/one é.json": Uint8Array.of(65) });
});
