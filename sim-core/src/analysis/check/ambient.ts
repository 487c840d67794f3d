import { diffStates } from "../../diff/index.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { applyCorrection } from "../../simulation/ambient/corrections.ts";
import { type AmbientPhase, describePhase } from "../../simulation/ambient/portable.ts";
import { shownStateOf, type SimulationBundle, type Snapshot } from "../../simulation/index.ts";
import type { AmbientValue } from "../../simulation/ambient/handler.ts";
import { type AmbientCall, answering } from "../explain/guilty-call.ts";
import { ambientRemedy, MATH_REMEDY } from "../explain/remedies.ts";
import { changesOf } from "../explain/wording.ts";
import { type SourceLine, sourceLineOf } from "../source-line.ts";
import type { CallSite } from "./call-watch.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";

/** The effect of each line costs a run, so only this many are tried, besides those that need it as proof. */
const MAX_TRIED_SITES = 16;
/** Keeps a shifted time within the range of a Date. */
const MAX_SHIFT_COUNT = 100_000;
const NUDGE_PLACES = 2;
/** Each read is this much later than the last: about a second, then over a year, and then as much earlier. */
const CLOCK_SHIFTS_MS = [1237, 35_000_001_237, -35_000_001_237];
const CLOCKS = ["Date.now", "new Date", "performance.now"];

/** A line that reads a clock, where other times changed no hash of the run. */
export interface HarmlessRead extends SourceLine {
  name: string;
}

export const tickOf = (phase: AmbientPhase): number => (typeof phase === "number" ? phase : 0);

/** What another machine might have got. `shiftMs` grows with each call, so that clocks also run at another pace. */
function otherValue({ name, args }: AmbientCall, value: AmbientValue, shiftMs: number): AmbientValue {
  if (typeof value === "object") return value.map((byte) => byte ^ 0x55);
  if (typeof value === "string") return [...value].reverse().join("");
  if (args)
    return Number.isInteger(value) || !Number.isFinite(value)
      ? value
      : applyCorrection(value, { places: NUDGE_PLACES });
  if (name === "Math.random") return (value + 0.5) % 1;
  if (/compare/i.test(name)) return -value;
  return value + (CLOCKS.includes(name) ? shiftMs : 1);
}

/** Replays the run with other results at these lines. Gives the fields that then differ first, or "none". */
async function findEffect(
  { replay, engine }: FirstRun,
  sites: readonly CallSite[],
  work: WorkOptions,
  shiftMs = CLOCK_SHIFTS_MS[0],
): Promise<string[] | "none" | undefined> {
  const keyOf = ({ phase, index, name }: AmbientCall): string => `${phase} ${index} ${name}`;
  const keys = new Set(sites.flatMap(({ calls }) => calls.map(keyOf)));
  let count = 0;
  const intercept = answering((call, value) =>
    keys.has(keyOf(call)) ? otherValue(call, value, (++count % MAX_SHIFT_COUNT) * shiftMs) : value,
  );
  let changed: Snapshot | undefined;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    if (run.matches(record) === false) changed = run.capture(false);
    return changed !== undefined;
  };
  try {
    await engine.run({ to: replay.lastTick, intercept, onTick, work });
  } catch (error) {
    if (isSimulationFault(error)) return count > 0 ? [] : undefined;
    throw error;
  }
  if (count === 0) return undefined;
  if (!changed) return "none";
  const { shown } = (await engine.frameAt(changed.tick)).frame;
  return changesOf(diffStates(shown, shownStateOf(changed))).paths;
}

/** A deadline or a date may be hours away, so clocks count as harmless only after every shift. */
async function findClockEffect(
  first: FirstRun,
  sites: readonly CallSite[],
  work: WorkOptions,
): ReturnType<typeof findEffect> {
  for (const shiftMs of CLOCK_SHIFTS_MS) {
    const effect = await findEffect(first, sites, work, shiftMs);
    if (effect !== "none") return effect;
  }
  return "none";
}

/**
 * Games and libraries read clocks to time themselves, so those reads count only if another result changes the run, as
 * does any call of a library. Any other call in the user's own code is a finding as it stands.
 */
export async function ambientObservations(
  sites: Iterable<CallSite>,
  bundle: SimulationBundle,
  first: FirstRun | undefined,
  work: WorkOptions,
): Promise<Observation[]> {
  const found: Observation[] = [];
  const all = [...sites];
  // The reads of a step that threw cannot be tried.
  const clocks = first?.replay.failure
    ? []
    : all.filter(({ name, isIndirect }) => !isIndirect && CLOCKS.includes(name));
  // Trying them all at once spares the runs of each line.
  const areClocksHarmless =
    first && clocks.length > 1 && (await findClockEffect(first, clocks, work)) === "none";
  for (const site of all) {
    const isClock = clocks.includes(site);
    const isTried = first !== undefined && (site.isIndirect || isClock || found.length < MAX_TRIED_SITES);
    const effectOf = (): ReturnType<typeof findEffect> =>
      (isClock ? findClockEffect : findEffect)(first!, [site], work);
    const outcome = isClock && areClocksHarmless ? "none" : isTried ? await effectOf() : undefined;
    site.isHarmless = isClock && outcome === "none";
    if (site.isHarmless) continue;
    const paths = outcome === "none" ? undefined : outcome;
    if (site.isIndirect && !paths) continue;
    const isMath = site.calls[0].args !== undefined;
    const caller = site.isIndirect ? "A library calls" : "The simulation calls";
    const risk = isMath ? "JS engines round its result differently" : "two peers can get different results";
    const effect = paths ? ` A different result changes ${paths[0] ?? "the run"}.` : "";
    found.push({
      kind: isMath ? "engine-math" : "ambient",
      tick: tickOf(site.phase),
      paths,
      ...sourceLineOf(site.stack, bundle),
      message: `${caller} ${site.name} ${describePhase(site.phase)}, and ${risk}.${effect}`,
      remedy: isMath
        ? MATH_REMEDY
        : `${ambientRemedy(site.name)} If the call is intended, wrap it in ctx.ambient(reason, fn).`,
    });
  }
  return found;
}

/** Of sites that `ambientObservations` has tried. */
export function harmlessReadsOf(sites: Iterable<CallSite>, bundle: SimulationBundle): HarmlessRead[] {
  return [...sites].flatMap(({ name, stack, isHarmless }) =>
    isHarmless ? { name, ...sourceLineOf(stack, bundle) } : [],
  );
}
