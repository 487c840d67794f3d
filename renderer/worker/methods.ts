import * as diff from "./diff-view.ts";
import * as compare from "./jobs/compare.ts";
import * as exporting from "./jobs/export.ts";
import * as surveying from "./jobs/survey.ts";
import * as trails from "./jobs/trail.ts";
import * as player from "./player/player-methods.ts";
import * as reader from "./reader/reader-methods.ts";

/** All that the page can call. One script serves every role; a worker's first call decides which it has. */
export const methods = {
  ...player,
  ...reader,
  ...diff,
  ...compare,
  ...surveying,
  ...trails,
  ...exporting,
};

export type Methods = typeof methods;
