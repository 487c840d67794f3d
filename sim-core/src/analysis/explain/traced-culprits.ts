// The write to the first differing field is seldom the fault. These are the lines that a trace of the tick finds on
// the way to it: where the difference was read, the branch that the runs took differently, and a call that only one made.
import { reproduce, type Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { type Culprit, culpritAt, type CulpritRole } from "../culprit.ts";
import { isLibraryFrame, sourceLineOf } from "../source-line.ts";
import { type Difference, findExecutionDivergence, type Origin } from "../trace/divergence.ts";
import { findReads } from "../trace/queries.ts";
import type { Narrowed, RunLabel, Verdict } from "./explanation.ts";

const MAX_READS = 2;
const NAMED_ORIGINS: readonly Origin["origin"][] = [
  "input",
  "config",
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
      ? ["call", `${difference.name} gives ${both}.`]
      : ["read", `It reads ${difference.name}, which is ${both}.`];
  }
  if (!isInBoth)
    return [
      kind === "value" ? "write" : kind,
      `Only ${names[run]} ${kind === "call" ? "calls" : "runs"} \`${code}\` here.`,
    ];
  if (kind === "branch") return ["branch", `The runs take different branches: \`${code}\` is ${both}.`];
  return [kind === "call" ? "call" : "read", `\`${code}\` is ${both}.`];
}

/** Where the difference came into the tick, and where the two executions diverge. */
async function divergenceCulprits({ runs, names, paths }: TracedPair, work: WorkOptions): Promise<Culprit[]> {
  const found = await findExecutionDivergence(runs.a, runs.b, paths, work);
  if (!found) return [];
  const origins = found.origins.filter(({ origin }) => NAMED_ORIGINS.includes(origin));
  return [...origins.slice(0, MAX_READS), found.branch, found.call, found.first].flatMap((difference) => {
    if (!difference) return [];
    const [role, reason] = reasonOf(difference, names);
    const { stack, run, values } = difference;
    return culpritAt(sourceLineOf(stack, runs[run].code.bundle), {
      ...{ role, reason, run, proven: found.isComplete },
      ...("origin" in difference && { path: (difference as Origin).name }),
      values: { a: values.a ?? "not run", b: values.b ?? "not run" },
    });
  });
}

/** The lines that read the fields, in the tick that was given them or else in `init`. Not each of them need matter. */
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
        proven: reads.length === 1,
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
async function narrowedCulprits(narrowed: Narrowed, pair: TracedPair, work: WorkOptions): Promise<Culprit[]> {
  const { own, changed, label } = narrowed;
  const runs = label === "a" ? { a: own, b: changed } : { a: changed, b: own };
  const isOneBuild = pair.runs.a.code.bundle?.code === pair.runs.b.code.bundle?.code;
  const traced = (await divergenceCulprits({ ...pair, runs }, work)).map((culprit) =>
    isOneBuild || changed.code !== own.code ? culprit : { ...culprit, run: label },
  );
  const hasRead = traced.some(({ path }) => path?.startsWith("config") || path?.startsWith("input"));
  if (hasRead) return traced;
  const reads = await readCulprits(narrowed, work);
  return narrowed.tick < own.tick ? [...reads, ...traced] : [...traced, ...reads];
}

function isWorthTracing({ cause, call, culprits = [] }: Verdict): boolean {
  // Safari's engine gives no stack for a call in a bundle, but a trace does.
  if (call) return !call.source;
  if (cause === "hidden-state") return !culprits.some(({ proven }) => proven);
  return cause === "code" || cause === "config" || cause === "input" || cause === "unknown";
}

/**
 * All the culprits, likeliest first. `pair` is there if both runs can be re-simulated. `symptom` is the write to the
 * first differing field, or the line that threw. It comes last, and is a suspect only if nothing better is known.
 */
export async function rankCulprits(
  verdict: Verdict,
  pair: TracedPair | undefined,
  symptom: Culprit[],
  work: WorkOptions,
): Promise<Culprit[]> {
  const { narrowed, call, culprits = [] } = verdict;
  let traced: Culprit[] = [];
  if (pair && narrowed) traced = await narrowedCulprits(narrowed, pair, work);
  else if (pair && isWorthTracing(verdict)) traced = await divergenceCulprits(pair, work);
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
