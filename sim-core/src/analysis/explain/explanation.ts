import type { Change } from "../../diff/index.ts";
import type { RemedyCode } from "../../errors.ts";
import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { Code, StackFrame } from "../../simulation/index.ts";
import type { Culprit } from "../culprit.ts";
import type { DifferenceCount } from "../query/count-differences.ts";
import type { SourceLine } from "../source-line.ts";
import type { AnalysisOptions } from "../options.ts";

export type Cause =
  | "none"
  | "seed"
  | "config"
  | "input"
  | "code"
  | "start"
  | "ambient"
  | "engine-math"
  | "outside-write"
  | "hidden-state"
  | "unreproduced"
  | "unknown";

export type RunLabel = "a" | "b";

export interface ExplainedChange extends Change {
  aText: string;
  bText: string;
  /** The difference, in words. */
  detail: string;
}

/** How the second run's inputs relate to the first's, from `tick` on. */
export interface InputPattern {
  kind: "shifted" | "dropped" | "doubled" | "changed";
  tick: number;
  /** The run whose inputs are late, or that lacks or repeats one. */
  run?: RunLabel;
  /** By how many ticks the rest is shifted; 0 where it lines up. */
  shiftTicks: number;
  /** The part of the input that this holds for. */
  path: string;
}

/** A global, or a variable of a module or a closure. No snapshot holds these. */
export interface OuterVariable {
  name: string;
  /** A line that writes or reads it. */
  source: StackFrame;
}

/** With one replay, "a" is the recording and "b" its re-simulation. */
export interface Explanation extends SourceLine {
  cause: Cause;
  /** The answer in one sentence. `sentences` holds the evidence. */
  summary: string;
  /** The lines at fault, likeliest first. */
  culprits: Culprit[];
  /** The paths of state outside the hash that the difference came from. */
  hidden: string[];
  /** The first tick whose states differ. */
  tick: number | null;
  /** Set where the ticks before `tick` have no hash and no code reproduces them: the first that may differ. */
  earliestTick?: number;
  /** The first 1,000 fields that differ at that tick. Empty where one of the states cannot be known. */
  paths: string[];
  /** The first 20 of them. */
  changes: ExplainedChange[];
  changeCount: number;
  /** The run whose code `source` is in. */
  sourceRun?: RunLabel;
  /** The run that was written to from outside, or that diverges from its own replay. */
  run?: RunLabel | "both";
  input?: InputPattern;
  /** The first draw from `ctx.random` that the runs do not share, counted from 1 within the tick. */
  draw?: { number: number; run: RunLabel } & SourceLine;
  /** The variables that the paths in `hidden` start from. */
  outerVariables: OuterVariable[];
  /** The counts of differing fields in the ticks that follow. */
  spread: DifferenceCount[];
  sentences: string[];
  remedy?: string;
  /** Where the remedy is something to do in Retick, for a host to word it for its own controls. */
  remedyCode?: RemedyCode;
  notices: string[];
}

export interface ExplainOptions extends AnalysisOptions {
  /** For the second run; `code` if absent. */
  codeB?: Code;
  /** With `code`: lets a replay's own code be tried where `code` does not reproduce it. */
  runsOwnCode?: boolean;
  /** What to call the runs; "A" and "B" if absent. */
  names?: readonly [string, string];
  /** For two runs: compares only these ticks, as for runs that came together and diverged again. */
  from?: number;
  to?: number;
  /** @internal The run that other peers agree with. An input that one run doubled or the other dropped is then the other's fault. */
  majority?: RunLabel;
}

/** A run's tick as it was, and with only the fields that matter taken from the other run. */
export interface Narrowed {
  label: RunLabel;
  own: Reproduction;
  changed: Reproduction;
  /** Such as `config.seat` or `input.bid`. */
  paths: string[];
  /** The tick that was given them. */
  tick: number;
}

/** A cause with its evidence. */
export interface Verdict extends Pick<
  Explanation,
  "cause" | "run" | "input" | "remedy" | "remedyCode" | "sentences"
> {
  /** The answer in one sentence, which does not name the first culprit's line. The first of `sentences` if absent. */
  summary?: string;
  /** They come before any that the search for the differing write finds. */
  culprits?: Culprit[];
  hidden?: string[];
  /** For a cause that is a part of the config or of an input. */
  narrowed?: Narrowed;
  outerVariables?: OuterVariable[];
  /** For a cause that is a call: its line. */
  call?: SourceLine & { run: RunLabel };
}

export function emptyExplanation(cause: Cause, sentences: string[], notices: string[]): Explanation {
  return {
    cause,
    summary: sentences[0] ?? "",
    culprits: [],
    hidden: [],
    tick: null,
    paths: [],
    changes: [],
    changeCount: 0,
    stack: [],
    outerVariables: [],
    spread: [],
    sentences,
    notices,
  };
}

/** Whether it rests only on a run that does not reproduce, or on there being no other cause. */
export function isUnproven({ cause, culprits = [] }: Verdict): boolean {
  return (cause === "hidden-state" || cause === "unreproduced") && !culprits.some(({ proven }) => proven);
}
