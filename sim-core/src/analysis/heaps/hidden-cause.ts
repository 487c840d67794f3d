// Two histories show the same state and then come out differently, so their heaps differ in something that the hash
// does not cover. This plays both, compares the heaps, finds the differences that matter, and then who wrote them.
//
// It looks at two moments. Just before the tick, a difference is what that tick reads, such as a stale field. Where the
// histories begin to differ, as right after a restore, it is what was lost or left over.
import { exposedCodeOf } from "../../instrument/exposed-code.ts";
import type { ReplayEngine, TickResult } from "../../replay/engine/engine.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { SimulationBundle } from "../../simulation/index.ts";
import { counted } from "../shown.ts";
import { functionLineOf, type SourceLine } from "../source-line.ts";
import { findCopiedConstants } from "./copied-constants.ts";
import { type History, ignoreFault, Playback } from "./history.ts";
import { HeapTooLarge, HeldInstance, listLoaded, type Loaded, MAX_SEARCHED_OBJECTS } from "./instance.ts";
import { withLoopLimit } from "./loop-limit.ts";
import { type Found, type HiddenPlace, MAX_TRACED_PLACES, Moment } from "./moment.ts";
import { findLastWrites, findReaders } from "./writers.ts";

export interface Contrast {
  /** The one whose result counts as right. */
  donor: History;
  receiver: History;
  /** The first whose results differ. */
  tick: number;
  /** The tick that comes next once the histories have begun to differ. */
  splitTick?: number;
}

export interface HiddenCause {
  /** The likeliest first. */
  places: HiddenPlace[];
  /** Of the places in which the heaps differ, harmless or not. */
  differenceCount: number;
  /** The hook that loses the first place, if one does. */
  lostBy?: { hook: "save" | "load"; line: SourceLine };
}

/** Plays a history on exposed code, and holds it before each of these ticks. */
async function hold(
  engine: ReplayEngine,
  history: History,
  bundle: SimulationBundle,
  ticks: readonly number[],
  work: WorkOptions,
): Promise<HeldInstance[]> {
  let loaded: Loaded | undefined;
  const playback = new Playback(engine, history, work, {
    after: (_, { machine }) => void (loaded ??= listLoaded(machine)),
  });
  await playback.start(exposedCodeOf(withLoopLimit(bundle)));
  const held: HeldInstance[] = [];
  for (const tick of ticks) {
    await playback.standBefore(tick);
    held.push(new HeldInstance(playback, loaded!));
  }
  return held;
}

async function addAccesses(
  engine: ReplayEngine,
  { donor, receiver, tick }: Contrast,
  bundle: SimulationBundle,
  places: Found[],
  work: WorkOptions,
): Promise<void> {
  for (const nextTick of new Set(places.map((place) => place.nextTick))) {
    const traced = places
      .filter((place) => place.nextTick === nextTick && !place.isConstant)
      .slice(0, MAX_TRACED_PLACES);
    if (traced.length === 0) continue;
    const [ofDonor, ofReceiver] = [0, 1].map((side) => traced.map(({ addresses }) => addresses[side]));
    const donorWrites = await findLastWrites({ engine, history: donor, bundle, work }, nextTick, ofDonor);
    const receiverWrites = await findLastWrites(
      { engine, history: receiver, bundle, work },
      nextTick,
      ofReceiver,
    );
    const reads =
      nextTick === tick
        ? await findReaders({ engine, history: receiver, bundle, work }, tick, ofReceiver)
        : [];
    traced.forEach((place, at) =>
      Object.assign(place, {
        donorWrite: donorWrites[at],
        receiverWrite: receiverWrites[at],
        read: reads[at],
      }),
    );
  }
}

async function searchMoments(
  engine: ReplayEngine,
  contrast: Contrast,
  bundle: SimulationBundle,
  work: WorkOptions,
): Promise<HiddenCause | undefined> {
  const { donor, receiver, tick, splitTick = tick } = contrast;
  const ticks = [...new Set([splitTick, Math.max(tick, splitTick)])];
  const [donors, receivers] = [
    await hold(engine, donor, bundle, ticks, work),
    await hold(engine, receiver, bundle, ticks, work),
  ];
  const [split, last = split] = ticks.map((_, at) => new Moment(donors[at], receivers[at], tick, work));
  const wasRestored = contrast.splitTick !== undefined && splitTick > 0;

  if (!(await last.measure())) return undefined;
  const comparison = last.compare();
  const needed = await last.findNeeded(comparison.differences);
  const stale = needed && !wasRestored ? await last.findStaleFields(needed, comparison) : undefined;
  let places = [...(stale ? last.describe(stale, true) : []), ...(needed ? last.describe(needed) : [])];

  let lost = split === last ? places : [];
  if (split !== last && (await split.measure())) {
    const { differences } = split.compare();
    const groups = new Set(needed?.differences.map(({ group }) => group));
    const alike = differences.filter(({ group }) => groups.has(group));
    const isSameFault = await split.suffices(alike);
    const first =
      isSameFault && !wasRestored ? undefined : await split.findNeeded(isSameFault ? alike : differences);
    lost = first?.isProven || places.length === 0 ? (first ? split.describe(first) : []) : [];
    places = wasRestored ? [...lost, ...places] : [...places, ...lost];
  }
  if (places.length === 0) return undefined;
  if (needed && wasRestored && !places[0].isInState)
    places = [...(await last.findDonorStaleFields(needed)), ...places];

  const { save, load } = receivers[0].machine.simulation;
  const isLost = wasRestored && lost.length > 0 && lost[0].isInState && !lost[0].isConstant;
  const hook =
    isLost && (save ?? load) && (save && !(load && split.isSaved(lost[0].difference)) ? "save" : "load");
  const plain = hook && (await engine.start({ script: donor.script })).machine.simulation;
  await addAccesses(engine, contrast, bundle, places, work);
  return {
    places,
    differenceCount: last.differenceCount,
    lostBy: hook && plain ? { hook, line: functionLineOf(plain[hook]!, bundle) } : undefined,
  };
}

const enginesTooLarge = /* @__PURE__ */ new WeakSet<ReplayEngine>();

function giveUp(engine: ReplayEngine, error: unknown): undefined {
  return error instanceof HeapTooLarge ? void enginesTooLarge.add(engine) : ignoreFault(error);
}

/** A notice, if a search on one of these engines was given up for the size of the heap. */
export function describeSkippedSearch(engines: readonly ReplayEngine[]): string[] {
  if (!engines.some((engine) => enginesTooLarge.has(engine))) return [];
  const limit = counted(MAX_SEARCHED_OBJECTS, "object");
  return [`Retick did not compare the hidden state of the runs, because the game holds more than ${limit}.`];
}

/** Undefined where the code is not a bundle, the heap is too large, or no transplant changes how the receiver comes out. */
export async function findHiddenCause(
  engine: ReplayEngine,
  contrast: Contrast,
  work: WorkOptions,
): Promise<HiddenCause | undefined> {
  const { bundle } = await engine.code();
  return bundle && searchMoments(engine, contrast, bundle, work).catch((error) => giveUp(engine, error));
}

/** Whether the history gives `wanted` once the constants that its restores copied are put back. */
export async function findConstantCause(
  engine: ReplayEngine,
  history: History,
  tick: number,
  wanted: TickResult,
  work: WorkOptions,
): Promise<HiddenCause | undefined> {
  const { bundle } = await engine.code();
  const search = async (): Promise<HiddenCause | undefined> => {
    const [held] = await hold(engine, history, bundle!, [tick], work);
    const moment = new Moment(held, held, tick, work);
    const needed = (await moment.measure(wanted))
      ? await moment.findNeeded(findCopiedConstants(held))
      : undefined;
    const places = needed?.isProven ? moment.describe(needed) : [];
    return places.length > 0 ? { places, differenceCount: places.length } : undefined;
  };
  return bundle && search().catch((error) => giveUp(engine, error));
}
