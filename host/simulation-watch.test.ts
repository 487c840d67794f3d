import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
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

it("reads an asset, and takes a change in it, or its arrival, for a save", async () => {
  const { folder, watcher } = watch({ "sim.ts": "export default { speed: 1 };", "maps/one é.json": "é" });
  await watcher.next();
  expect(await watcher.readAsset("maps/one é.json")).toEqual(Uint8Array.of(0xc3, 0xa9));
  expect(await watcher.readAsset("two.json")).toBeUndefined();
  for (const name of ["maps/one é.json", "two.json"]) {
    writeFiles(folder, { [name]: "A" });
    expect(await watcher.next()).toMatchObject(codeWith("speed: 1"));
    expect(await watcher.readAsset(name)).toEqual(Uint8Array.of(65));
  }
});

it("reads outside the project, or a hidden file, only by a name that is in the code", async () => {
  const folder = folderWith({
    "game/package.json": "{}",
    "game/src/sim.ts": "export default { setup: (ctx) => ctx.asset('../../named.txt') };",
    ...{ "game/level.txt": "A", "game/.env": "B", "named.txt": "C", "other.txt": "D" },
  });
  vi.stubEnv("RETICK_HOME", join(folder, "home"));
  const watcher = new SimulationWatch(join(folder, "game/src/sim.ts"));
  await watcher.next();
  expect(await watcher.readAsset("../level.txt")).toEqual(Uint8Array.of(65));
  expect(await watcher.readAsset("../../named.txt")).toEqual(Uint8Array.of(67));
  for (const name of ["../.env", "../../other.txt", join(folder, "other.txt")])
    await expect(watcher.readAsset(name)).rejects.toThrow(/hidden or outside/);
});
