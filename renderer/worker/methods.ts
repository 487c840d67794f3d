import * as diff from "./diff-view.ts";
import * as compare from "./jobs/compare.ts";
import * as explaining from "./jobs/explain.ts";
import * as exporting from "./jobs/export.ts";
import * as makeRun from "./jobs/make-run.ts";
import * as questions from "./jobs/questions.ts";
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
  ...explaining,
  ...questions,
  ...surveying,
  ...trails,
  ...makeRun,
  ...exporting,
};

export type Methods = typeof methods;
