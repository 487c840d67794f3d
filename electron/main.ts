import { join } from "node:path";
import { app } from "electron";
import * as v from "valibot";
import { type Launch, LaunchSchema, parseLaunch, READY_LINE, READY_SWITCH } from "../host/launch.ts";
import { registerPageScheme } from "./page-origin.ts";
import { Windows } from "./windows.ts";

/** macOS sends one event for each file of a request, so files that come this close together are opened together. */
const OPEN_FILE_GAP_MS = 50;

/** The page and each worker have a heap. By default V8 lets each hold many times more garbage than data. */
const SMALL_HEAPS = "--max-semi-space-size=4 --heap-growing-percent=100";

function start(launch: Launch): void {
  if (!app.commandLine.hasSwitch("js-flags")) app.commandLine.appendSwitch("js-flags", SMALL_HEAPS);
  registerPageScheme();
  const windows = app.whenReady().then(() => new Windows(join(__dirname, "../..")));
  const show = (request: Launch): void => void windows.then((all) => all.show(request));
  show(launch);
  if (process.argv.includes(READY_SWITCH)) void windows.then(() => console.log(READY_LINE));

  const requestedPaths: string[] = [];
  app.on("open-file", (event, path) => {
    event.preventDefault();
    if (!app.isReady()) launch.paths.push(path);
    else if (requestedPaths.push(path) === 1) {
      setTimeout(() => show({ paths: requestedPaths.splice(0) }), OPEN_FILE_GAP_MS);
    }
  });
  // Chromium reorders the second instance's arguments, so that one sends them parsed.
  app.on("second-instance", (_event, _argv, _folder, request) => show(v.parse(LaunchSchema, request)));
  app.on("activate", () => show({ paths: [] }));
  app.on("window-all-closed", () => {
    if (process.platform !== "darwin") app.quit();
  });
  app.on("web-contents-created", (_event, contents) => {
    contents.on("will-navigate", (event) => {
      if (event.url !== contents.getURL()) event.preventDefault();
    });
    contents.setWindowOpenHandler(() => ({ action: "deny" }));
  });
}

const launch = parseLaunch(process.argv.slice(1), process.defaultApp === true);
// A second start passes its request to the running app, and ends.
if (app.requestSingleInstanceLock(launch)) start(launch);
else app.quit();
