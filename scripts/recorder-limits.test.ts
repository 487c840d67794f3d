import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { Replay, verifyReplay } from "retick";
import { lacks } from "./setup/test-needs.mjs";
import { busy } from "../sim-core/src/replay/testing/record-everything.ts";
import { runOnEngine } from "./engines.ts";
import { gzippedCostOf } from "./recorder-size.ts";

const pathOf = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const { addedBytes, bytesByFile } = gzippedCostOf("startRecording");

test("a game that records carries nothing that reads, plays or analyses a replay", () => {
  const unwanted = /replay\/(reading|engine)|\/(diff|analysis|operations|json)\/|node_modules\/(?!fflate)/;
  expect(Object.keys(bytesByFile).filter((path) => unwanted.test(path))).toEqual([]);
  // With its inflater, fflate would take over 10 kB.
  expect(bytesByFile["node_modules/fflate/esm/browser.js"]).toBeLessThan(9000);
});

// The benchmark's target is lower, and is not met. This keeps the figure from growing unnoticed.
test("startRecording adds under 61 kB gzipped", () => expect(addedBytes).toBeLessThan(61_000));

test("what runs in a game's page uses no built-in newer than ES2022", () => {
  const folders = ["sim-core/src/math", "sim-core/src/primitives", "toolchain/browser"].map(pathOf);
  const files = [
    ...Object.keys(bytesByFile)
      .filter((path) => path.endsWith(".ts"))
      .map(pathOf),
    ...folders.flatMap((folder) => ts.sys.readDirectory(folder, [".ts"], ["**/*.test.ts", "**/testing"])),
    pathOf("sim-core/src/capture.ts"),
    pathOf("sim-core/src/simulation/instance.ts"),
  ];
  const { options } = ts.getParsedCommandLineOfConfigFile(pathOf("tsconfig.json"), {}, ts.sys);
  const program = ts.createProgram(files, {
    ...options,
    lib: ["lib.es2022.d.ts", "lib.dom.d.ts"],
    types: [],
  });
  const faults = files.flatMap((file) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(file))
      .map(({ messageText }) => `${file}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`),
  );
  expect(faults).toEqual([]);
  // A dependency's types could bring a later library in, and nothing would be checked.
  expect(
    program.getSourceFiles().filter(({ fileName }) => /lib\.es(202[3-9]|next)\.(array|d\.ts)/.test(fileName)),
  ).toEqual([]);
}, 120_000);

test.skipIf(lacks("gjs"))(
  "what SpiderMonkey records replays here",
  async () => {
    const files = runOnEngine(
      "SpiderMonkey",
      new URL("../sim-core/src/replay/testing/record-everything.ts", import.meta.url),
    );
    expect(files).toHaveLength(3);
    for (const bytes of files) {
      const replay = await Replay.open(Uint8Array.from(bytes));
      expect(replay).toMatchObject({ lastTick: 200, complete: true, header: { engine: "SpiderMonkey" } });
      expect(await verifyReplay(replay, { code: busy })).toMatchObject({
        ok: true,
        error: { tick: 201, recorded: true },
      });
    }
  },
  120_000,
);
