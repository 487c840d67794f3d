import { resolve } from "node:path";
import { Option } from "commander";
import { messageOf, RetickError } from "retick";
import { packageRoot, userFolder } from "../../toolchain/bundle/index.ts";
import { hasDisplay } from "../../host/desktop/machine.mjs";
import { openInBrowser } from "../../host/browser/system-browser.ts";
import type { Launch } from "../../host/launch.ts";
import { isFolder } from "../../host/match-folder.ts";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { filesIn, namesMatch } from "../program/match-files.ts";
import { buildsOption, countOption } from "../program/options.ts";
import { untilInterrupted } from "../program/signals.ts";
import { notice, oneLine } from "../program/terminal.ts";

const HOW_TO_GET_THE_APP =
  'To get it, run "npm install --save-dev electron" and "npx install-electron", or set RETICK_APP to a packaged app.';

interface OpenOptions {
  tick?: number;
  view?: string;
  browser?: boolean;
  port?: number;
}

export const openCommand = defineCommand({
  name: "open",
  summary: "show a replay in the app, or compare the runs of a match",
  details:
    "It uses the desktop app if that is installed and there is a display, and otherwise a browser. " +
    "Given a folder, it opens all the replays in it, or the newest match if it is a collector's folder. " +
    "The app updates while a replay is still being written, and when a new one appears in the folder.",
  examples: [
    "open a.replay",
    "open a.replay b.replay --tick 4812",
    "open match/",
    "open old.replay --view view.ts",
    "open a.replay --browser --sim game.ts",
  ],
  arguments: { "[replays...]": "replays, or a folder of them" },
  options: [
    countOption("--tick <n>", "start at this tick"),
    new Option("--sim <file>", "also run this simulation file, and rerun it whenever you save it"),
    new Option(
      "--view <file>",
      "use the draw and render hooks of this file, and reload it whenever you save it",
    ),
    buildsOption(),
    new Option("--browser", "serve the app to a browser on this machine, and print the address"),
    countOption("--port <n>", "the port for the browser (default: any free port)"),
  ],
  async run(invocation: Invocation<OpenOptions>, paths: string[]) {
    const { tick, sim, view, builds, browser } = invocation.options;
    await checkReplays(invocation, paths);
    for (const file of [sim, view]) if (file !== undefined) invocation.readBytes(file);
    const launch = {
      paths: paths.map((path) => resolve(path)),
      tick,
      simulationPath: sim && resolve(sim),
      viewPath: view && resolve(view),
      builds: builds?.map((folder) => resolve(folder)),
    };
    if (browser || !(await showOnDesktop(invocation, launch))) await showInBrowser(invocation, launch);
    return 0;
  },
});

/** Fails before any window opens if there is nothing to show. The app names each other file that it cannot open. */
async function checkReplays(invocation: Invocation<OpenOptions>, paths: string[]): Promise<void> {
  const { tick } = invocation.options;
  const files = paths.flatMap((path) => (isFolder(path) ? filesToOpenIn(path) : path));
  const isMatch = namesMatch(paths);
  const ranges: string[] = [];
  const errors: unknown[] = [];
  let hasTick = tick === undefined;
  for (const path of files) {
    try {
      const { replay, close } = await invocation.openReplay(path);
      close();
      hasTick ||= tick! >= replay.firstTick && tick! <= replay.lastTick;
      ranges.push(`${path} has the ticks ${replay.firstTick} to ${replay.lastTick}`);
    } catch (error) {
      if (!isMatch || errors.push(error) === files.length) throw errors.at(0) ?? error;
    }
  }
  for (const error of errors) notice(oneLine(messageOf(error)));
  if (hasTick) return;
  if (files.length === 0) throw new RetickError("bad-input", "--tick needs a replay, but none was given.");
  throw new RetickError(
    "tick-range",
    `Tick ${tick} is out of range: ${ranges.join(", and ")}. Choose a tick in that range.`,
  );
}

function filesToOpenIn(folder: string): string[] {
  const paths = filesIn(folder);
  if (paths.length === 0)
    notice(
      oneLine(
        `There is no .replay file in ${folder} yet. The app will open the first one that is written there.`,
      ),
    );
  return paths;
}

/** Resolves when the app has ended, or with false, after saying why, if it cannot be used. */
async function showOnDesktop(invocation: Invocation<OpenOptions>, launch: Launch): Promise<boolean> {
  // This and the server are loaded only here, so that the other commands start sooner.
  const { findDesktopApp, startDesktopApp } = await import("../../host/desktop/launcher.ts");
  const command = findDesktopApp(packageRoot());
  const fallBack = (reason: string, remedy?: string): false => {
    notice(`${reason}, so Retick runs in the browser.`);
    if (remedy) notice(remedy);
    return false;
  };
  if (!hasDisplay())
    return fallBack("There is no display for the desktop app", command ? undefined : HOW_TO_GET_THE_APP);
  if (!command) return fallBack("The desktop app is not installed", HOW_TO_GET_THE_APP);
  const start = await startDesktopApp(command, launch);
  if ("failure" in start) return fallBack(`The desktop app did not start (${start.failure})`, start.remedy);
  invocation.report({ json: { mode: "desktop" }, text: "" });
  await start.ended;
  return true;
}

async function showInBrowser(invocation: Invocation<OpenOptions>, launch: Launch): Promise<void> {
  const { port, json } = invocation.options;
  const { serveUi } = await import("../../host/browser/server.ts");
  const { url, close } = await serveUi({
    packageRoot: packageRoot(),
    userFolder: userFolder(),
    launch,
    port,
  });
  const stopped = untilInterrupted();
  invocation.report({ json: { mode: "browser", url }, text: url });
  notice("Open that address in a browser on this machine. Press Ctrl+C to stop the server.");
  if (hasDisplay() && !json) openInBrowser(url);
  await stopped;
  close();
}
