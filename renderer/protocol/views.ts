import type {
  Culprit,
  RemedyCode,
  Snapshot,
  StackFrame,
  StateStatus as Status,
  TickRange,
  Searched,
} from "retick";
import type { PackedDrawing, ShownDrawing } from "./packed-drawing.ts";
import type { RowPage, RowWindow, TreeRow, ValueText } from "./rows.ts";
import type { TablePage, TableQuery } from "./table.ts";

export type { RowPage, RowWindow, Status, TickRange, TreeRow, ValueText };

export interface RunInfo extends TickRange {
  name: string;
  seed: string;
  engine: string;
  tickRate: number;
  hasCode: boolean;
  /** Set for a run that was imported from a dump: the ticks that it has. */
  dumpedRanges?: TickRange[];
  codeHash?: string;
  /** How much of the file this describes. */
  byteSize: number;
  complete: boolean;
  /** It is incomplete because of wrong bytes, and not only cut off. */
  corrupt: boolean;
  damage?: string;
  keyframeTicks: number[];
  failure?: { tick: number; message: string; input: string; source: SourceTrace };
  /** Tells this recording from others, wherever its file is moved and whatever code is attached to it. */
  identity: string;
  /** The first release's identity was these two texts with the file's size between them. */
  firstReleaseIdentity: { beforeSize: string; afterSize: string };
}

/** A call stack, with the text of those of its files that the replay holds. */
export interface SourceTrace {
  stack: StackFrame[];
  files: { file: string; text: string }[];
}

export interface FrameView<Picture = ShownDrawing> {
  /** The tick of the state. It is not the playhead's beyond a run's ends, or where no state is available. */
  tick: number;
  status: Status;
  hash: number;
  /** Whether the shapes are those of `draw` rather than automatic dots. */
  hasDraw: boolean;
  hasRender: boolean;
  /** The input of the playhead's tick. */
  input?: string;
  picture: Picture;
  notices: string[];
  /** Opaque to the page, which only hands it to the worker that compares. */
  snapshot?: Snapshot;
}

export interface TreeQuery {
  expanded: string[];
  window: RowWindow;
  selectedPath?: string;
}

/** The selection as it was made. Its object may be at another path by now. */
export interface SelectionAnchor {
  id: number;
  path: string;
  /** The tick that was on the screen. */
  tick: number | undefined;
}

/** Where the selected object is at a tick, for one that has no id. */
export interface Followed {
  anchorId: number;
  /** Absent if the state does not hold it. */
  path: string | undefined;
  /** How many steps at the end of the path lie within the object. */
  innerCount: number;
}

export interface TreePage extends RowPage<TreeRow> {
  selected?: { path: string; index: number };
  /** Why something that is not hashed cannot be shown, or is in doubt. */
  notice?: string;
}

export interface WatchValue {
  expression: string;
  text: string;
  failed?: boolean;
  unhashed?: boolean;
  /** Without code: the recorded tick whose value this is, where that is not the one asked for. */
  earlierTick?: number;
}

export interface ViewRequest {
  tick: number;
  /** The page still holds this tick's frame. */
  skipFrame: boolean;
  withSnapshot: boolean;
  tree: TreeQuery;
  anchor?: SelectionAnchor;
  table?: TableQuery;
  watches: string[];
}

/** All that is on the screen of one run, from one tick. */
export interface RunView {
  frame?: FrameView<PackedDrawing>;
  tree: TreePage;
  followed?: Followed;
  table?: TablePage;
  watches: WatchValue[];
  /** Whether the run goes back by checkpoints, which a first pass must take. */
  usesCheckpoints: boolean;
}

export interface SearchHit extends ValueText {
  path: string;
  unhashed?: boolean;
}

export interface SearchResult {
  hits: SearchHit[];
  more: boolean;
}

export interface DiffSettings {
  tolerance: number;
  ignore: string[];
}

export interface DiffRow {
  path: string;
  pathInB?: string;
  kind: string;
  a?: string;
  b?: string;
  detail?: string;
}

export type MarkLane = "inputs" | "events" | "ambient" | "rollbacks" | "markers" | "writes" | "desyncs";

/** Ascending ticks by lane. */
export type LaneTicks = Record<MarkLane, number[]>;

export interface Verification {
  verifiedTickCount: number;
  mismatchTick?: number;
  error?: { tick: number; message: string; source: SourceTrace; remedyCode?: RemedyCode };
  brokenInvariants: (TickRange & { name: string })[];
  notices: string[];
}

export interface CulpritView extends Omit<Culprit, "stack" | "excerpt"> {
  runIndex?: number;
  source: SourceTrace;
}

/** An answer that ends at a line of source: an explanation, a last write, an error. */
export interface Finding {
  label: string;
  tick?: number;
  /** The answer in one sentence. With it, `sentences` are the evidence and come last. */
  summary?: string;
  /** The lines at fault, likeliest first. They take the place of `source`. */
  culprits?: CulpritView[];
  hidden?: string[];
  sentences: string[];
  remedy?: string;
  /** Where it is set, the app's own words for it stand in for `remedy`. */
  remedyCode?: RemedyCode;
  fields: DiffRow[];
  notices?: string[];
  /** The run whose code the source is in, where it is not the one being inspected. */
  runIndex?: number;
  source: SourceTrace;
}

/** A value holds from its tick until the next sample. */
export interface Samples {
  ticks: number[];
  values: (number | null)[];
  /** The first sample that is not known to have happened. */
  doubt?: { tick: number; status: Status };
  /** Some ticks could not be read, so the samples are points and no line joins them. */
  isSparse?: boolean;
}

/** The tick that a search found, if any, and notes on which ticks it read. */
export interface SearchAnswer extends Pick<Searched, "isComplete" | "sentences" | "remedyCode"> {
  tick?: number;
}

export interface TrailPoint {
  tick: number;
  x: number;
  y: number;
  z?: number;
}

export interface RecordSettings {
  seed: string;
  tickCount: number;
  config: string;
  allStates: boolean;
}
