// What `retick open` was asked to show, and how that is passed to the desktop app on its command line.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import * as v from "valibot";

export const LaunchSchema = v.object({
  /** Files and folders. They are absolute, as `simulationPath` is. */
  paths: v.array(v.string()),
  tick: v.optional(v.number()),
  simulationPath: v.optional(v.string()),
  viewPath: v.optional(v.string()),
  /** The folders of `--builds`. */
  builds: v.optional(v.array(v.string())),
  /** What went wrong before the page was there to show it. */
  problems: v.optional(v.array(v.object({ name: v.string(), error: v.string() }))),
});

export type Launch = v.InferOutput<typeof LaunchSchema>;

/** Makes the app print `READY_LINE` once it has a window, so that `retick open` can tell that it started. */
export const READY_SWITCH = "--print-ready";
export const READY_LINE = "Retick is ready.";

export function toArguments({ paths, tick, simulationPath, viewPath, builds = [] }: Launch): string[] {
  return [
    ...(tick === undefined ? [] : [`--tick=${tick}`]),
    ...(simulationPath ? [`--sim=${simulationPath}`] : []),
    ...(viewPath ? [`--view=${viewPath}`] : []),
    ...builds.map((folder) => `--builds=${folder}`),
    ...paths,
  ];
}

/**
 * Reads the arguments after the executable. Switches that are not ours belong to Chromium or Node.
 * @param startsWithApp whether the first path names the app itself, as in `electron . a.replay`
 */
export function parseLaunch(args: string[], startsWithApp: boolean): Launch {
  const { values, positionals } = parseArgs({
    args,
    strict: false,
    options: {
      tick: { type: "string" },
      sim: { type: "string" },
      view: { type: "string" },
      builds: { type: "string", multiple: true },
      require: { type: "string", short: "r" },
    },
  });
  const launch: Launch = { paths: positionals.slice(startsWithApp ? 1 : 0).map(toPath) };
  if (typeof values.sim === "string") launch.simulationPath = resolve(values.sim);
  if (typeof values.view === "string") launch.viewPath = resolve(values.view);
  if (values.builds) launch.builds = values.builds.map((folder) => resolve(String(folder)));
  if (typeof values.tick === "string" && /^\d{1,15}$/.test(values.tick)) launch.tick = Number(values.tick);
  else if (values.tick !== undefined) {
    launch.problems = [{ name: "--tick", error: "--tick takes a whole number, as in --tick 120." }];
  }
  return launch;
}

// Linux file managers pass file URLs.
function toPath(argument: string): string {
  return argument.startsWith("file:///") ? fileURLToPath(argument) : resolve(argument);
}
