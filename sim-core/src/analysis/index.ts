export { type Blame, blame } from "./blame.ts";
export type { HarmlessRead } from "./check/ambient.ts";
export { check, type CheckOptions, type CheckResult } from "./check/check.ts";
export { compareEngines } from "./check/engines.ts";
export type { Finding, FindingKind } from "./check/finding.ts";
export type { Culprit, CulpritRole, SourceHunk } from "./culprit.ts";
export { debugTick } from "./debug-tick.ts";
export { explain } from "./explain/explain.ts";
export type {
  Cause,
  ExplainedChange,
  ExplainOptions,
  Explanation,
  InputPattern,
  OuterVariable,
} from "./explain/explanation.ts";
export { fork, type ForkOptions } from "./fork.ts";
export type { AnalysisOptions } from "./options.ts";
export {
  countDifferences,
  type CountDifferencesOptions,
  type DifferenceCount,
} from "./query/count-differences.ts";
export { type CompiledExpression, compileExpression } from "./query/expression.ts";
export { find, type FindOptions, type Match } from "./query/find.ts";
export { findChange } from "./query/find-change.ts";
export { history, type HistoryOptions, type HistoryRow } from "./query/history.ts";
export type { ExpressionScope } from "./query/lookup.ts";
export type { Searched, SearchOptions } from "./query/search.ts";
export type { ShrinkGoal } from "./shrink/goal.ts";
export { shrink, type ShrinkOptions, type ShrinkResult } from "./shrink/shrink.ts";
export type { SourcePlace } from "./source/bundle-lines.ts";
export { type LogHit, logLine, type LogOptions, type LogResult } from "./source/log-line.ts";
export {
  type Breakpoint,
  type BreakpointHit,
  type HitCounts,
  SourceDebugger,
} from "./source/source-debugger.ts";
export type { Excerpt, SourceLine } from "./source-line.ts";
export type { WhyAnchor, WhyBranch, WhyKind, WhyStep } from "./why/steps.ts";
export { type Why, why, type WhyOptions } from "./why/why.ts";
