import type { AnyCommand } from "../program/command.ts";
import { attachCommand } from "./attach.ts";
import { blameCommand } from "./blame.ts";
import { checkCommand } from "./check.ts";
import { collectCommand } from "./collect.ts";
import { diffCommand } from "./diff.ts";
import { explainCommand } from "./explain.ts";
import { findCommand } from "./find.ts";
import { forkCommand } from "./fork.ts";
import { historyCommand } from "./history.ts";
import { importCommand } from "./import.ts";
import { infoCommand } from "./info.ts";
import { logCommand } from "./log.ts";
import { openCommand } from "./open.ts";
import { recordCommand } from "./record.ts";
import { shrinkCommand } from "./shrink.ts";
import { stateCommand } from "./state.ts";
import { verifyCommand } from "./verify.ts";
import { whyCommand } from "./why.ts";

/** In the order of `retick --help`. */
export const COMMANDS: readonly AnyCommand[] = [
  recordCommand,
  importCommand,
  openCommand,
  infoCommand,
  stateCommand,
  diffCommand,
  verifyCommand,
  explainCommand,
  blameCommand,
  whyCommand,
  historyCommand,
  findCommand,
  logCommand,
  checkCommand,
  forkCommand,
  shrinkCommand,
  attachCommand,
  collectCommand,
];
