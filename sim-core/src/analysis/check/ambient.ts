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
import { sourceLineOf } from "../source-line.ts";
import type { CallSite } from "./call-watch.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";

/** The effect of each line costs a run, so only this many are tried, besides those that need it as proof. */
const MAX_TRIED_SITES = 16;
const NUDGE_PLACES = 2;
const CLOCK_SHIFT_MS = 1237;

export const tickOf = (phase: AmbientPhase): number => (typeof phase === "number" ? phase : 0);

/** What another machine might have got. `count` grows with each call, so that clocks also run at another pace. */
function otherValue({ name, args }: AmbientCall, value: AmbientValue, count: number): AmbientValue {
  if (typeof value === "object") return value.map((byte) => byte ^ 0x55);
  if (typeof value === "string") return [...value].reverse().join("");
  if (args)
    return Number.isInteger(value) || !Number.isFinite(value)
      ? value
      : applyCorrection(value, { places: NUDGE_PLACES });
  if (name === "Math.random") return (value + 0.5) % 1;
  if (/compare/i.test(name)) return -value;
  return value + (/now|^new Date$/.test(name) ? count * CLOCK_SHIFT_MS : 1);
}

/** Replays the run with other results at this line. Gives the fields that then differ first, if any do. */
async function findEffect(
  { replay, engine }: FirstRun,
  site: CallSite,
  work: WorkOptions,
): Promise<string[] | undefined> {
  const keyOf = ({ phase, index }: AmbientCall): string => `${phase} ${index}`;
  const keys = new Set(site.calls.map(keyOf));
  let count = 0;
  const intercept = answering((call, value) =>
    call.name === site.name && keys.has(keyOf(call)) ? otherValue(call, value, ++count) : value,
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
  if (!changed || count === 0) return undefined;
  const { shown } = (await engine.frameAt(changed.tick)).frame;
  return changesOf(diffStates(shown, shownStateOf(changed))).paths;
}

/**
 * A call in the user's own code is a finding as it stands. Libraries read clocks to time themselves, so
 * their calls count only if another result changes the run.
 */
export async function ambientObservations(
  sites: Iterable<CallSite>,
  bundle: SimulationBundle,
  first: FirstRun | undefined,
  work: WorkOptions,
): Promise<Observation[]> {
  const found: Observation[] = [];
  for (const site of sites) {
    const isTried = first !== undefined && (site.isIndirect || found.length < MAX_TRIED_SITES);
    const paths = isTried ? await findEffect(first, site, work) : undefined;
    if (site.isIndirect && !paths) continue;
    const isMath = site.calls[0].args !== undefined;
    const caller = site.isIndirect ? "A library calls" : "The simulation calls";
    const risk = isMath ? "JS engines differ in its last bits" : "two peers can get different results";
    const effect = paths ? ` Another result changes ${paths[0] ?? "the run"}.` : "";
    found.push({
      kind: isMath ? "engine-math" : "ambient",
      tick: tickOf(site.phase),
      paths,
      ...sourceLineOf(site.stack, bundle),
      message: `${caller} ${site.name} ${describePhase(site.phase)}, and ${risk}.${effect}`,
      remedy: isMath
        ? MATH_REMEDY
        : `${ambientRemedy(site.name)} Mark a deliberate read with ctx.ambient(reason, fn).`,
    });
  }
  return found;
}
