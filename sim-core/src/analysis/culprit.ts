import type { SimulationBundle } from "../simulation/instance.ts";
import type { StackFrame } from "../simulation/stack.ts";
import { type Excerpt, excerptOf, isLibraryFrame, packageOf, type SourceLine } from "./source-line.ts";

/** What a line has to do with a fault. */
export type CulpritRole =
  /** It wrote a field of the state. */
  | "write"
  /** It wrote a value that the hash does not cover, or that `save` and `load` lose. */
  | "hidden-write"
  /** It wrote to the state, or drew from the generator, between steps. */
  | "outside-write"
  /** It read a value that differs, such as a field of the config. */
  | "read"
  /** Two runs took different ways here. */
  | "branch"
  /** It made a call that the other run did not make, or whose result differs. */
  | "call"
  /** It drew a random number. */
  | "draw"
  /** It differs between two builds. */
  | "change"
  /** It threw. */
  | "throw";

/** Changed lines of one file between two builds, with some unchanged lines around them. */
export interface SourceHunk {
  /** The number of the first line in each build. */
  firstLineA: number;
  firstLineB: number;
  /** As in a unified diff, each starts with "-" if only A has it, "+" if only B has it, or " ". */
  lines: string[];
}

/** A line that is at fault, or is suspected to be. */
export interface Culprit extends StackFrame {
  role: CulpritRole;
  /** Innermost first. It holds at least the line itself. */
  stack: StackFrame[];
  /** Whether an experiment or a trace of the run showed it. Otherwise it is only suspected. */
  proven: boolean;
  /** One sentence on what the line did, which does not repeat the file and line. */
  reason: string;
  /** Of two runs, the one whose code the line is in. */
  run?: "a" | "b";
  /** The value that the line wrote or read. */
  path?: string;
  /** What the line gave in each run, as text. */
  values?: { a: string; b: string };
  /** The lines around it, where the replay holds the sources. */
  excerpt?: Excerpt;
  /** For a line that differs between two builds. */
  hunk?: SourceHunk;
}

export type CulpritFacts = Omit<Culprit, keyof StackFrame | "stack" | "excerpt">;

/** Gives a list, which is empty where the line is not known, to be spread into `culprits`. */
export function culpritAt(line: Partial<SourceLine> | undefined, facts: CulpritFacts): Culprit[] {
  if (!line?.source) return [];
  const { source, stack, excerpt } = line;
  return [{ ...source, ...facts, stack: stack?.length ? stack : [source], ...(excerpt && { excerpt }) }];
}

/** Keeps the first culprit of each line. */
export function distinctCulprits(culprits: readonly Culprit[]): Culprit[] {
  return culprits.filter(
    ({ file, line }, index) =>
      culprits.findIndex((other) => other.file === file && other.line === line) === index,
  );
}

/**
 * A culprit is first found as the user's line that called into a package. The game itself may be that package, so
 * the line inside is named too. It comes first where the user's code is only an adapter: a hook that calls the package.
 */
function withLineInPackage(
  culprit: Culprit,
  isFirst: boolean,
  bundle: SimulationBundle | undefined,
): Culprit[] {
  const { stack, file, line, proven, run } = culprit;
  const depth = stack.findIndex((frame) => frame.file === file && frame.line === line);
  if (depth < 1 || !isLibraryFrame(stack[depth - 1])) return [culprit];
  const name = packageOf(stack[depth - 1]);
  const frame = stack.find((inner) => packageOf(inner) === name)!;
  const inside = { ...culprit, functionName: undefined, ...frame, excerpt: excerptOf(frame, bundle) };
  const isAdapter = stack.filter((outer) => !isLibraryFrame(outer)).length === 1;
  if (!isAdapter) return [culprit, inside];
  if (!isFirst) return [inside];
  const reason = `It calls into the package ${name}, where that happens.`;
  return [
    inside,
    ...culpritAt(
      { ...culprit, source: stack[depth], stack: stack.slice(depth) },
      { role: "call", proven, reason, run },
    ),
  ];
}

/** The list that a user gets: with the lines inside packages, and each line once. */
export function finalCulprits(
  culprits: readonly Culprit[],
  bundleOf: (run: Culprit["run"]) => SimulationBundle | undefined,
): Culprit[] {
  return distinctCulprits(
    culprits.flatMap((culprit, index) => withLineInPackage(culprit, index === 0, bundleOf(culprit.run))),
  );
}
