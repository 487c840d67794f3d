import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/setup/programs.mjs";
import type { Faults } from "./games/hive.ts";
import { RETICK } from "./open-command.ts";

export const gamePath = (game: string): string => join(ROOT, "e2e/support/games", `${game}.ts`);
export const samplePath = (name: string): string => join(ROOT, "replays", `${name}.replay`);

/** What the built command prints. It may have found a difference, but must not be in trouble. */
export function retick(folder: string, ...args: string[]): string {
  const env = { ...process.env, RETICK_HOME: join(folder, "home") };
  const { status, stdout, stderr } = spawnSync(process.execPath, [RETICK, ...args], {
    env,
    encoding: "utf8",
  });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  return stdout;
}

interface RecordOptions {
  ticks?: number;
  seed?: number;
  config?: object;
  flags?: string[];
}

export function recordGame(
  folder: string,
  game: string,
  name: string,
  { ticks = 300, seed = 1, config = {}, flags = [] }: RecordOptions,
): string {
  const [replay, configFile] = [join(folder, `${name}.replay`), join(folder, `${name}.json`)];
  writeFileSync(configFile, JSON.stringify(config));
  try {
    retick(
      folder,
      "record",
      gamePath(game),
      "-o",
      replay,
      "--ticks",
      `${ticks}`,
      "--seed",
      `${seed}`,
      "--config",
      configFile,
      ...flags,
    );
  } catch (error) {
    // A step that throws fails the command, and still leaves its replay.
    if (!("throwAt" in config)) throw error;
  }
  return replay;
}

export function recordHive(folder: string, name = "hive", config: Faults = {}, ticks = 300): string {
  return recordGame(folder, "hive", name, { config, ticks });
}

/** Two runs that diverge at tick 120, where the game calls Math.random. */
export function recordDesync(folder: string): [string, string] {
  return [recordHive(folder, "host", { gustAt: 120 }), recordHive(folder, "guest", { gustAt: 120 })];
}

export function hiveLineOf(text: string): number {
  return (
    readFileSync(gamePath("hive"), "utf8")
      .split("\n")
      .findIndex((line) => line.includes(text)) + 1
  );
}
