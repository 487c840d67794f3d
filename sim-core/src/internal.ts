// `import … from "#internal"`: what the app, the command line and the toolchain share. It is not public API.
export { equalBytes } from "./bits/equal-bytes.ts";
export { sourceFilesOf, sourceLinesOf } from "./analysis/source/files.ts";
export { codeChunk } from "./replay/format/attachment-chunks.ts";
export { MAGIC } from "./replay/format/chunk.ts";
export { type EngineOptions, ReplayEngine } from "./replay/engine/engine.ts";
export {
  constructorOf,
  defineField,
  Family,
  knownRecordType,
  placeholderPrototype,
} from "./state/classes.ts";
export { adviceOn, findUnhashed } from "./replay/unhashed.ts";
export { describeGap } from "./state/gaps.ts";
export { cellsOf } from "./state/binary.ts";
export { Route, sourcesOf } from "./diff/route.ts";
export { addPictures } from "./diff/export/html.ts";
export { type Subtree, summaryOfLarge } from "./diff/summary.ts";
export { findCostlyPaths } from "./replay/costly-paths.ts";
export { idOf } from "./state/ids.ts";
export { segmentOfKey } from "./state/paths/segments.ts";
export { parseSeed, recordHeadless } from "./operations/record.ts";
export { describeLoan, findLender, type NamedRun, shareCode } from "./replay/borrow-code.ts";
export { withBorrowedCode } from "./replay/engine/loan.ts";
export { describeComparableTicks, nearestTickToShow, nextComparableTick } from "./replay/true-frames.ts";
export type { Differences } from "./operations/compare-runs.ts";
export { type ExportedDiff, exportRunDiff, exportTickDiff } from "./operations/export-diff.ts";
export {
  conclude,
  type ConcludedSplit,
  type Conclusion,
  type Outcome,
  pairsToExplain,
} from "./operations/match/conclusion.ts";
export {
  explainFirstPair,
  explainSplitPair,
  explainSplits,
  sidesOfPair,
} from "./operations/match/explain-match.ts";
export { type GroupOptions, groupRuns } from "./operations/match/group-runs.ts";
export { pairsToDiff } from "./operations/match/pairs.ts";
export { compareWithin } from "./replay/compare.ts";
export type { Grouping, Split, SplitPair } from "./operations/match/grouping.ts";
export { decodePeerName } from "./operations/match/peer-name.ts";
export { shortNames } from "./operations/match/wording.ts";
export { framesOfWrite } from "./analysis/explain/outside-write.ts";
export type { WriteStack } from "./replay/recording/outside-writes.ts";
export { parseStack } from "./simulation/stack.ts";
export { counted } from "./analysis/shown.ts";
export { MAX_LINE_LENGTH, packageOf } from "./analysis/source-line.ts";
export { caveatOnStart, noHeap } from "./analysis/query/unhashed-messages.ts";
export { reveal, type Revealed, type UnhashedAnswer, unhashedAt } from "./analysis/query/reveal.ts";
export { copiesWithPrivateFields } from "./state/paths/children.ts";
export { LIVE_PATH, VARIABLES_PATH } from "./state/paths/segments.ts";
export {
  hidesMembers,
  isFunctionMark,
  leavesHashedState,
  unhashedMembersOf,
} from "./state/paths/unhashed-paths.ts";
export { Evaluator } from "./analysis/query/evaluator.ts";
export { describeRanges, dropAfter, joined as joinRanges, tickCountOf } from "./analysis/query/search.ts";
export { QuickDifference } from "./diff/quick-difference.ts";
export { DifferenceFinder } from "./operations/compare-live-runs.ts";
export { HistoryReader } from "./analysis/query/history.ts";
export { startLog } from "./analysis/source/log-line.ts";
export { Verifier } from "./replay/verify.ts";
export { lastSettledTick } from "./replay/settled-tick.ts";
export { RewindWatch } from "./replay/reading/rewind-watch.ts";
export { keepEngineOf } from "./replay/engine/kept-engines.ts";
export { PAGE_GLOBAL, PAGE_REMEDY, pageAdviceOn } from "./simulation/page-globals.ts";
export { globalWritesOf } from "./simulation/global-writes.ts";
export { frameAtOffset, sourceNamesOf } from "./simulation/source-map.ts";
export { DumpImporter, type Imported, type ImportOptions } from "./replay/dump/importer.ts";
export { RunRenderer } from "./replay/rendering/run-renderer.ts";
export { loadView } from "./replay/rendering/view-code.ts";
export type { ImportedImage } from "./simulation/render.ts";
