// The write to the first differing field is seldom the fault. These are the lines that a trace of the tick finds on
// the way to it: where the difference was read, the branch that the runs took differently, and a call that only one made.
import { reproduce, type Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { type Culprit, culpritAt, type CulpritRole } from "../culprit.ts";
import { isLibraryFrame, sourceLineOf } from "../source-line.ts";
import type { Difference, Origin } from "../trace/compare-traces.ts";
import { findExecutionDivergence } from "../trace/divergence.ts";
import { findReads } from "../trace/queries.ts";
import type { Narrowed, RunLabel, Verdict } from "./explanation.ts";

import { findEarlierTick } from "./earlier-tick.ts";
import type { KnownWrites } from "./locate.ts";

const MAX_READS = 2;
const MAX_TICKS_FOLLOWED = 5;
const NAMED_ORIGINS: readonly Origin["origin"][] = [
  "input",
  "config",
  "state",
  "hidden",
  "constant",
  "ambient",
  "power",
];

/** One tick as two runs had it. */
export interface TracedPair {
  runs: Record<RunLabel, Reproduction>;
  names: Record<RunLabel, string>;
  /** The fields that differ after it. */
  paths: string[];
}

function describeValues({ values }: Difference, names: TracedPair["names"]): string {
  return `${values.a} in ${names.a} and ${values.b} in ${names.b}`;
}

function reasonOf(difference: Difference | Origin, names: TracedPair["names"]): [CulpritRole, string] {
  const { kind, code, values, run } = difference;
  const isInBoth = values.a !== undefined && values.b !== undefined;
  const both = describeValues(difference, names);
  if ("origin" in difference && isInBoth) {
    const isCall = difference.origin === "ambient" || difference.origin === "power";
    return isCall
      ? ["call", `${difference.name} returns ${both}.`]
      : ["read", `It reads ${difference.name}, which is ${both}.`];
  }
  // The entry to a function has no expression.
  if (!isInBoth && code === "") return ["call", `Only ${names[run]} calls this function.`];
  if (!isInBoth && kind === "branch")
    return [
      "branch",
      `Only ${names[run]} reaches this condition or loop iteration, which depends on \`${code}\`.`,
    ];
  if (!isInBoth)
    return [
      kind === "value" ? "write" : kind,
      `Only ${names[run]} ${kind === "call" ? "calls" : "runs"} \`${code}\` here.`,
    ];
  if (kind === "branch") return ["branch", `The runs take different branches: \`${code}\` is ${both}.`];
  return [kind === "call" ? "call" : "read", `\`${code}\` is ${both}.`];
}

/** What the traces of a tick have shown. */
export interface Trail {
  culprits: Culprit[];
  /** The paths outside the hash that differed before the tick, and fed the difference. */
  hidden?: string[];
  /** Spares the search for the differing write a trace of its own. */
  known?: KnownWrites;
}

/** Where the difference came into the tick, and where the two executions diverge. */
async function followDivergence(
  { runs, names, paths }: TracedPair,
  work: WorkOptions,
  heap = false,
): Promise<Trail> {
  const found = await findExecutionDivergence(runs.a, runs.b, paths, work, { heap });
  if (!found) return { culprits: [] };
  const origins = found.origins.filter(({ origin }) => NAMED_ORIGINS.includes(origin));
  const culprits = [...origins.slice(0, MAX_READS), found.branch, found.call, found.first].flatMap(
    (difference) => {
      if (!difference) return [];
      const [role, reason] = reasonOf(difference, names);
      const { stack, run, values } = difference;
      return culpritAt(sourceLineOf(stack, runs[run].code.bundle), {
        ...{ role, reason, run, proven: found.isComplete },
        ...("origin" in difference && { path: (difference as Origin).name }),
        values: { a: values.a ?? "not run", b: values.b ?? "not run" },
      });
    },
  );
  const hidden = origins
    .filter(({ origin }) => origin === "state" || origin === "hidden")
    .map(({ name }) => name);
  return { culprits, hidden, known: found };
}

/**
 * A difference may have lain outside the hash for many ticks, as in a generator that a closure holds. This follows it
 * from tick to earlier tick. The earliest step in which the executions diverge comes first, and `init` after that.
 */
async function followBack(pair: TracedPair, work: WorkOptions): Promise<Trail | undefined> {
  let trail = await followDivergence(pair, work, true);
  const steps = [trail.culprits];
  const hidden: string[] = [];
  let { runs } = pair;
  while (trail.hidden?.length && steps.length < MAX_TICKS_FOLLOWED) {
    const [path] = trail.hidden;
    const earlier = await findEarlierTick(runs, path, work);
    if (!earlier) break;
    hidden.push(path);
    trail = await followDivergence({ ...pair, runs: (runs = earlier), paths: [path] }, work, true);
    const { tick } = runs.a;
    const when = tick === 0 ? "in `init`" : `at tick ${tick}`;
    steps.splice(
      tick === 0 ? 1 : 0,
      0,
      trail.culprits.map((culprit) => ({ ...culprit, reason: `${culprit.reason} That happens ${when}.` })),
    );
  }
  // A copy of the config that a branch reads says less than the branch.
  const isCopy = ({ path }: Culprit): number => Number(hidden.includes(path!));
  return hidden.length > 0
    ? { culprits: steps.flatMap((step) => step.toSorted((x, y) => isCopy(x) - isCopy(y))), hidden }
    : undefined;
}

/** The lines that read the fields, in the tick that was given them or else in `init`. */
async function readCulprits(
  { own, changed, label, paths, tick }: Narrowed,
  work: WorkOptions,
): Promise<Culprit[]> {
  const readsIn = async (run: Reproduction): Promise<Culprit[]> => {
    const reads = (await findReads(run, paths, work)) ?? [];
    const when = run.tick === own.tick ? "" : run.tick === 0 ? " in `init`" : ` at tick ${run.tick}`;
    return reads.slice(0, MAX_READS).flatMap(({ path, stack }) =>
      culpritAt(sourceLineOf(stack, run.code.bundle), {
        role: "read",
        proven: true,
        reason: `It reads ${path}${when}.`,
        path,
        run: label,
      }),
    );
  };
  const ticks = paths[0].startsWith("config") && own.script.header.startsWithInit ? [tick, 0] : [tick];
  for (const at of new Set(ticks)) {
    const run = at === own.tick ? own : await reproduce(own.engine, at, work);
    let found = await readsIn(run);
    if (found.length === 0)
      found = await readsIn(run === own ? changed : { ...run, script: changed.script, result: "threw" });
    if (found.length > 0) return found;
  }
  return [];
}

/** Compares a run with itself, given only the fields that matter, so that no other difference can mislead. */
async function followNarrowed(narrowed: Narrowed, pair: TracedPair, work: WorkOptions): Promise<Trail> {
  const { own, changed, label } = narrowed;
  const other = pair.runs[label === "a" ? "b" : "a"];
  const runs = label === "a" ? { a: own, b: changed } : { a: changed, b: own };
  const trail = await followDivergence({ ...pair, runs }, work);
  const hasOthersCode = changed.code.bundle?.code === other.code.bundle?.code;
  const traced = trail.culprits.map((culprit) => (hasOthersCode ? culprit : { ...culprit, run: label }));
  const hasRead = traced.some(({ path }) => path?.startsWith("config") || path?.startsWith("input"));
  const isOfConfig = narrowed.paths[0].startsWith("config");
  const earlier = isOfConfig && !hasRead && trail.hidden?.length ? await followBack(pair, work) : undefined;
  if (earlier) return earlier;
  const reads = hasRead ? [] : await readCulprits(narrowed, work);
  // Both runs have the same ambient values. A call gives different ones only after an extra call, which the read led to.
  const isShifted = traced.some(({ role, path }) => role === "call" && path !== undefined);
  return {
    culprits: narrowed.tick < own.tick || isShifted ? [...reads, ...traced] : [...traced, ...reads],
    known: hasOthersCode && changed.result === other.result ? trail.known : undefined,
  };
}

function isWorthTracing({ cause, call, culprits = [] }: Verdict): boolean {
  // Safari's engine gives no stack for a call in a bundle, but a trace does.
  if (call) return !call.source;
  if (cause === "hidden-state") return !culprits.some(({ proven }) => proven);
  return cause === "code" || cause === "config" || cause === "input" || cause === "unknown";
}

/** `pair` is there if both runs can be re-simulated. */
export async function findTrail(
  verdict: Verdict,
  pair: TracedPair | undefined,
  work: WorkOptions,
): Promise<Trail> {
  if (!pair || !isWorthTracing(verdict)) return { culprits: [] };
  if (verdict.narrowed) return followNarrowed(verdict.narrowed, pair, work);
  // Without a heap, the names of hidden places are expressions and not paths.
  return { ...(await followDivergence(pair, work)), hidden: undefined };
}

/**
 * All the culprits, likeliest first. `symptom` is the write to the first differing field, or the line that threw. It
 * comes last, and is a suspect only if nothing better is known.
 */
export function rankCulprits(verdict: Verdict, { culprits: traced }: Trail, symptom: Culprit[]): Culprit[] {
  const { call, culprits = [] } = verdict;
  const called = culpritAt(call, {
    role: "call",
    proven: true,
    reason: "It makes that call.",
    run: call?.run,
  });
  const leads = verdict.cause === "code" || culprits.some(({ proven }) => proven);
  const found = leads ? [...called, ...culprits, ...traced] : [...called, ...traced, ...culprits];
  if (!found.some(({ proven }) => proven)) return [...found, ...symptom];
  const shown = symptom.filter(
    ({ role, stack }) => role === "throw" || (role === "write" && !isLibraryFrame(stack[0])),
  );
  return [...found, ...shown.map((culprit) => ({ ...culprit, proven: true }))];
}
