import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { findJsc } from "../../../host/desktop/machine.mjs";
import { lacks } from "../../../scripts/setup/test-needs.mjs";
import { game } from "./testing/games.ts";

test.skipIf(lacks("jsc"))("check, blame and why name lines in Safari's engine", async () => {
  const { bundle, here } = await game(`const stamp = () =>
      Math.floor(Date.now()); // here
    export default { init: () => ({ at: 0 }), step(s) {
      s.at = stamp();
    } }`);
  const folder = mkdtempSync(join(tmpdir(), "retick-call-sites-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contents = `import { blame, check, loadSimulation, Replay, startRecording, why } from "../../dist/index.js";
    (async (bundle) => {
      const run = await startRecording(await loadSimulation(bundle));
      run.step(null);
      const replay = await Replay.open(await run.finish());
      const { findings } = await check(bundle, { ticks: 3 });
      return [findings[0].stack, (await blame(replay, "at", 1)).stack, (await why(replay, "at", 1)).steps.at(-1).stack];
    })(${JSON.stringify(bundle)}).then((stacks) => print(JSON.stringify(stacks)), (error) => print(error));`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    write: false,
  });
  writeFileSync(join(folder, "main.js"), outputFiles[0].text);
  const output = execFileSync(findJsc()!, [join(folder, "main.js")], {
    encoding: "utf8",
  });
  expect(JSON.parse(output).map((stack) => stack.map(({ line }) => line))).toEqual([
    [here.line, 4],
    [4],
    [here.line, 4],
  ]);
});
