// Finds and starts the desktop app for `retick open`.

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { type Launch, READY_LINE, READY_SWITCH, toArguments } from "../launch.ts";
import {
  ELECTRON_EXECUTABLE,
  FALLBACK_ELECTRON_VERSION,
  fallbackRuntimeFolder,
  findProgram,
  hasRuntime,
  rootSwitches,
} from "./machine.mjs";
import { describeFailure, type StartFailure } from "./start-failure.ts";

const KEPT_ERROR_CHARACTERS = 8000;
const ManifestSchema = v.object({ version: v.string() });
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A program and its first arguments. */
export type DesktopCommand = [program: string, ...args: string[]];

/** How to start the desktop app, or undefined if it is not here. Downloads nothing. */
export function findDesktopApp(packageRoot: string): DesktopCommand | undefined {
  const { RETICK_APP, ELECTRON_OVERRIDE_DIST_PATH } = process.env;
  if (RETICK_APP) return [RETICK_APP];
  // A runtime comes before an installed app, since it runs this very version of Retick.
  const runtimes = [ELECTRON_OVERRIDE_DIST_PATH, runtimeFromNpm(packageRoot), fallbackRuntimeFolder()];
  const runtime = runtimes.find((folder) => folder && hasRuntime(folder));
  if (runtime) return [join(runtime, ELECTRON_EXECUTABLE), packageRoot];
  const installed = installedApps().find((path) => path && existsSync(path));
  return installed ? [installed] : undefined;
}

/** The game may depend on an Electron of its own, too old for the app. */
function runtimeFromNpm(packageRoot: string): string | undefined {
  try {
    const manifest = createRequire(join(packageRoot, "package.json")).resolve("electron/package.json");
    const { version } = v.parse(ManifestSchema, JSON.parse(readFileSync(manifest, "utf8")));
    return parseInt(version) >= parseInt(FALLBACK_ELECTRON_VERSION)
      ? join(dirname(manifest), "dist")
      : undefined;
  } catch {
    return undefined;
  }
}

function installedApps(): (string | undefined)[] {
  const { LOCALAPPDATA } = process.env;
  return [
    findProgram("retick-desktop"),
    "/Applications/Retick.app/Contents/MacOS/Retick",
    LOCALAPPDATA && join(LOCALAPPDATA, "Programs/retick/Retick.exe"),
  ];
}

export type DesktopStart = { ended: Promise<void> } | StartFailure;

/** Settles once the app shows its window, has passed the request to a running app, or has failed to start. */
export function startDesktopApp([program, ...args]: DesktopCommand, launch: Launch): Promise<DesktopStart> {
  const app = spawn(program, [...rootSwitches(), ...args, READY_SWITCH, ...toArguments(launch)], {
    // Editors built on Electron set this in their terminals, and it would turn the app into Node.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const stop = (): void => void app.kill();
  for (const signal of ENDING_SIGNALS) process.on(signal, stop);
  const ended = new Promise<void>((resolve) => app.once("close", () => resolve())).then(() => {
    for (const signal of ENDING_SIGNALS) process.off(signal, stop);
  });

  let errors = "";
  app.stderr.on("data", (text) => (errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS)));
  return new Promise((resolve) => {
    app.stdout.on("data", (text) => String(text).includes(READY_LINE) && resolve({ ended }));
    app.once("error", ({ message }) => resolve({ failure: message }));
    app.once("close", (code, signal) =>
      resolve(code === 0 || app.killed ? { ended } : describeFailure(program, errors, signal ?? code)),
    );
  });
}
