import * as diff from "./diff-view.ts";
import * as compare from "./jobs/compare.ts";
import * as debugging from "./jobs/debug-tick.ts";
import * as explaining from "./jobs/explain.ts";
import * as exporting from "./jobs/export.ts";
import * as logLine from "./jobs/log-line.ts";
import * as makeRun from "./jobs/make-run.ts";
import * as match from "./jobs/match.ts";
import * as queries from "./jobs/queries.ts";
import * as verifying from "./jobs/verify.ts";
import * as trails from "./jobs/trail.ts";
import * as why from "./jobs/why.ts";
import * as pictures from "./pictures/picture-methods.ts";
import * as player from "./player/player-methods.ts";
import * as logged from "./reader/log-line-methods.ts";
import * as reader from "./reader/reader-methods.ts";
import * as sourceFiles from "./reader/source-files.ts";
import * as sourceDebugger from "./source-debugger.ts";

/** All that the page can call. One script serves every role; a worker's first call decides its role. */
export const methods = {
  ...player,
  ...pictures,
  ...reader,
  ...sourceFiles,
  ...sourceDebugger,
  ...logLine,
  ...logged,
  ...diff,
  ...compare,
  ...explaining,
  ...match,
  ...queries,
  ...debugging,
  ...verifying,
  ...trails,
  ...why,
  ...makeRun,
  ...exporting,
};

export type Methods = typeof methods;
