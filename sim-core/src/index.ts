export * from "./errors.ts";
export * from "./math/index.ts";
export * from "./primitives/index.ts";
export * from "./bits/index.ts";
export * from "./state/index.ts";
export * from "./simulation/index.ts";
export * from "./replay/index.ts";
export * from "./diff/index.ts";
export * from "./analysis/index.ts";
export {
  type ExplainedSplit,
  explainMatch,
  type ExplainMatchOptions,
  type MatchExplanation,
} from "./operations/match/explain-match.ts";
export type { GroupedRun, MatchRun } from "./operations/match/grouping.ts";
