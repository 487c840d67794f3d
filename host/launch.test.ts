import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { parseLaunch, toArguments } from "./launch.ts";

const [A, B] = [resolve("a.replay"), resolve("b é.replay")];

it.each([
  [[".", "a.replay", "b é.replay"]],
  [["--inspect=0", "--remote-debugging-port=0", "--no-sandbox", ".", A, "--disable-gpu", B]],
  [["-r", "loader.js", "--user-data-dir=data", "dist/electron/main.cjs", "--", A, B]],
  [[".", A, pathToFileURL(B).href]],
])("finds the replays among %j", (args) => {
  expect(parseLaunch(args, true)).toEqual({ paths: [A, B] });
});

it("reads back what it writes", () => {
  const launch = { paths: [A, B], tick: 0, simulationPath: resolve("sim.ts") };
  expect(parseLaunch(toArguments(launch), false)).toEqual(launch);
});

it("does not take a tick for a path", () => {
  expect(parseLaunch(["--tick", "12", A], false)).toEqual({ paths: [A], tick: 12 });
});

it.each([["--tick"], ["--tick=-1"], ["--tick=1.5"], ["--tick="]])(
  "reports %s and still opens the file",
  (tick) => {
    expect(parseLaunch([A, tick], false)).toEqual({
      paths: [A],
      problems: [{ name: "--tick", error: expect.any(String) }],
    });
  },
);
