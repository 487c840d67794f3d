import { RetickError } from "../../errors.ts";
import type { Seed } from "../../primitives/index.ts";
import { type CostlyPath, findCostlyPaths } from "../../replay/costly-paths.ts";
import type { Failure, WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import type { SimulationBundle } from "../../simulation/index.ts";
import type { Gap } from "../../state/index.ts";
import { withCallSites } from "../call-stack.ts";
import { finalCulprits } from "../culprit.ts";
import { ambientObservations, type HarmlessRead, harmlessReadsOf } from "./ambient.ts";
import { asyncObservation, findAwait } from "./async-work.ts";
import { botObservations } from "./bot-writes.ts";
import { culpritsOf, type Finding, keyOf, type Observation } from "./finding.ts";
import { type FirstRun, type PlayPlan, type Recorded, recordFirstRun } from "./first-run.ts";
import { invariantObservations } from "./invariants.ts";
import { obstacleObservations, refusalObservation } from "./refusals.ts";
import { sideEffectObservations } from "./side-effects.ts";
import { comparatorObservations } from "./sorts.ts";
import { runTrial, type Trial } from "./trial.ts";
import { findBadHandover, rerunTrials, restoreTrial, rollbackTrial } from "./trials.ts";

export interface CheckOptions extends Partial<Omit<PlayPlan, "tickCount">> {
  /** The number of inputs, or 600, if absent. */
  ticks?: number;
  /** How often each seed is run in one module instance; 2 if absent. */
  runs?: number;
  /** The seeds to try in turn, in place of `seed`. */
  seeds?: readonly Seed[];
  /** Gets each seed's first run. */
  onRun?(replay: Uint8Array, seed: Seed): void;
}

export interface CheckResult {
  /** Each fault once, with the first seed that showed it. */
  findings: Finding[];
  /** What the hashes, and so these checks, do not cover. Absent where there is nothing. */
  unhashed?: Gap[];
  /** The clock reads that are not findings, since they changed no run. Absent where there are none. */
  harmlessReads?: HarmlessRead[];
  /** The paths that cost most to hash, and those that the simulation ignores already. Absent for a small state. */
  costs?: { costly: CostlyPath[]; ignored: readonly string[] };
  /** The first run whose step threw. The ticks before that were checked. */
  failure?: Pick<Failure, "tick" | "name" | "message" | "stack"> & { seed: Seed; replay: Uint8Array };
}

const DEFAULT_TICK_COUNT = 600;

async function firstFailing(
  first: FirstRun,
  trials: Iterable<Trial>,
  work: WorkOptions,
): Promise<Observation[]> {
  for (const trial of trials) {
    const observation = await runTrial(first, trial, work);
    if (observation) return [observation];
  }
  return [];
}

async function restoreObservations(first: FirstRun, work: WorkOptions): Promise<Observation[]> {
  if (first.simulation.snapshots === false || first.replay.lastTick === 0) return [];
  if (first.survey.obstacleTick !== undefined) return [];
  const restores = first.survey.snapshots.map((from, index) => restoreTrial(first, from, index));
  const found = await firstFailing(first, restores, work);
  if (found.length > 0) return found;
  const suspect = await findBadHandover(first, work);
  return firstFailing(
    first,
    [...(suspect ? [restoreTrial(first, suspect)] : []), await rollbackTrial(first)],
    work,
  );
}

async function observe(
  bundle: SimulationBundle,
  recorded: Recorded,
  plan: PlayPlan,
  runCount: number,
): Promise<Observation[]> {
  const { first, watch, error } = recorded;
  const work = { signal: plan.signal, onProgress: plan.onProgress };
  const awaiting = first && (await findAwait(first, watch, work));
  const asyncSites = [...watch.asyncWork, ...(awaiting ? [awaiting] : [])];
  const found = asyncSites.map((site) => asyncObservation(site, bundle));
  const isRepeatable = first !== undefined && found.length === 0;
  if (error && !(error.code === "async-step" && awaiting))
    found.push(...(await refusalObservation(error, bundle, first, work)));
  if (first) found.push(...(await obstacleObservations(first, work)));
  found.push(
    ...(await ambientObservations(
      watch.ambientSites.values(),
      bundle,
      isRepeatable ? first : undefined,
      work,
    )),
  );
  // Async work lands on other ticks in each run, so every other check would only find that again.
  if (!isRepeatable) return found;
  found.push(...(await comparatorObservations(first, work)), ...(await invariantObservations(first, work)));
  // The trials call the hooks at other ticks than the first run did, and would blame the wrong thing.
  const sideEffects = await sideEffectObservations(first, work);
  if (sideEffects.length === 0) sideEffects.push(...(await botObservations(first, plan)));
  if (sideEffects.length > 0) return [...found, ...sideEffects];
  return [
    ...found,
    ...(await firstFailing(first, rerunTrials(first, plan, runCount), work)),
    ...(await restoreObservations(first, work)),
  ];
}

/** Looks for what would make two peers diverge, on one machine. It runs the code in this realm, with all its rights. */
export function check(bundle: SimulationBundle, options: CheckOptions = {}): Promise<CheckResult> {
  return withCallSites(() => checkBundle(bundle, options));
}

async function checkBundle(bundle: SimulationBundle, options: CheckOptions): Promise<CheckResult> {
  const {
    runs = 2,
    seed: onlySeed = 0,
    seeds = [onlySeed],
    inputs,
    ticks = inputs?.length ?? DEFAULT_TICK_COUNT,
  } = options;
  if (!Number.isInteger(ticks) || ticks < 1) {
    throw new RetickError(
      "bad-input",
      `There is nothing to check in ${ticks} ticks. Give at least one tick or input.`,
    );
  }
  if (seeds.length === 0)
    throw new RetickError("bad-input", "The list of seeds is empty. Give at least one seed to check.");
  const findings = new Map<string, Finding>();
  const unhashed = new Map<string, Gap>();
  const harmless = new Map<string, HarmlessRead>();
  let costs: CheckResult["costs"];
  let failure: CheckResult["failure"];
  for (const [index, seed] of seeds.entries()) {
    const onProgress = (done: number, total: number): Promise<void> =>
      seeds.length === 1
        ? reportProgress(options, done, total)
        : reportProgress(options, index, seeds.length);
    const plan = { ...options, seed, tickCount: ticks, onProgress };
    const recorded = await recordFirstRun(bundle, plan);
    const { first, error } = recorded;
    const observations = await observe(bundle, recorded, plan, runs);
    for (const observation of observations) {
      const finding = {
        replay: first?.bytes,
        ...observation,
        seed,
        paths: observation.paths ?? [],
        stack: observation.stack ?? [],
        culprits: finalCulprits(culpritsOf(observation), () => bundle),
        hidden: observation.hidden ?? [],
      };
      if (!findings.has(keyOf(finding))) findings.set(keyOf(finding), finding);
    }
    for (const gap of first?.survey.unhashed ?? []) unhashed.set(`${gap.kind} ${gap.path}`, gap);
    for (const read of harmlessReadsOf(recorded.watch.ambientSites.values(), bundle))
      harmless.set(keyOf({ ...read, kind: "ambient", tick: 0, message: "", remedy: "" }), read);
    const costly = first && !costs ? await findCostlyPaths(first.replay) : [];
    if (costly.length > 0) costs = { costly, ignored: first!.simulation.ignore ?? [] };
    if (first) options.onRun?.(first.bytes, seed);
    if (!error || ["async-step", "unsupported-state", "forbidden-ambient"].includes(error.code)) continue;
    if (!first?.replay.failure) throw error;
    const { tick, name, message, stack } = first.replay.failure;
    failure ??= { tick, name, message, stack, seed, replay: first.bytes };
  }
  // A line may do harm with only one of the seeds.
  const harmlessReads = [...harmless].flatMap(([key, read]) => (findings.has(key) ? [] : read));
  return {
    findings: [...findings.values()],
    unhashed: unhashed.size > 0 ? [...unhashed.values()] : undefined,
    harmlessReads: harmlessReads.length > 0 ? harmlessReads : undefined,
    costs,
    failure,
  };
}
