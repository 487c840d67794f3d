import {
  blameJob,
  explainJob,
  explainSplitJob,
  findJob,
  forkJob,
  historyJob,
  shrinkJob,
  whyJob,
} from "./analysis.ts";
import { checkJob, compareEnginesJob, rerunJob } from "./check.ts";
import { diffJob } from "./diff.ts";
import { logJob } from "./log.ts";
import { recordJob } from "./record.ts";
import { stateJob } from "./state.ts";
import { verifyJob } from "./verify.ts";

/** Every job, by name. All that these import also runs in QuickJS and `jsc`: no Node, no DOM. */
export const JOBS = {
  blame: blameJob,
  check: checkJob,
  compareEngines: compareEnginesJob,
  diff: diffJob,
  explain: explainJob,
  explainSplit: explainSplitJob,
  find: findJob,
  fork: forkJob,
  history: historyJob,
  log: logJob,
  record: recordJob,
  rerun: rerunJob,
  shrink: shrinkJob,
  state: stateJob,
  verify: verifyJob,
  why: whyJob,
};

export type JobName = keyof typeof JOBS;
export type RequestOf<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type ResultOf<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
