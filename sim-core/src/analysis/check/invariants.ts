import { type Change, diffStates } from "../../diff/index.ts";
import { reproduce } from "../../replay/engine/reproduction.ts";
import { verifyReplay, type WorkOptions } from "../../replay/index.ts";
import { brokenInvariantsOf } from "../../simulation/invariants.ts";
import { shownStateOf } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { compilePath, parsePath } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { locateWrite } from "../explain/locate.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";

const MAX_TRIED_CHANGES = 2000;

/** Whether the invariant holds again with this one field of the live state put back. */
function isMendedByUndoing(machine: Machine, name: string, { path, kind, a, b }: Change): boolean {
  const segments = parsePath(path);
  const last = segments.pop();
  const holder = compilePath(segments)(machine.state);
  const key = last?.kind === "field" ? last.name : last?.kind === "index" ? last.index : undefined;
  if (kind !== "changed" || key === undefined || !isObject(holder) || !Object.is(Reflect.get(holder, key), b))
    return false;
  Reflect.set(holder, key, a);
  const isMended = !brokenInvariantsOf(machine).includes(name);
  Reflect.set(holder, key, b);
  return isMended;
}

async function findBreakingWrite(
  first: FirstRun,
  name: string,
  tick: number,
  work: WorkOptions,
): Promise<Partial<Observation>> {
  const reproduction = await reproduce(first.engine, tick, work);
  const { before, after, script, start } = reproduction;
  if (!before || !after || reproduction.divergenceTick !== undefined) return {};
  const { machine } = await first.engine.run({ script, from: start, to: tick, work });
  const changes = diffStates(shownStateOf(before), shownStateOf(after), { limit: MAX_TRIED_CHANGES });
  const guilty =
    changes.length === 1 ? changes : changes.filter((change) => isMendedByUndoing(machine, name, change));
  const write = await locateWrite(guilty, [{ label: "a", reproduction, stateBeforeStep: before }], work);
  return {
    paths: guilty.map(({ path }) => path),
    source: write?.source,
    stack: write?.stack,
    excerpt: write?.excerpt,
  };
}

export async function invariantObservations(first: FirstRun, work: WorkOptions): Promise<Observation[]> {
  if (!first.simulation.invariants) return [];
  const { brokenInvariants } = await verifyReplay(first.replay, { ...work, code: first.bundle });
  const found = new Map<string, Observation>();
  for (const { name, firstTick: tick } of brokenInvariants) {
    if (found.has(name)) continue;
    found.set(name, {
      kind: "invariant",
      tick,
      message: `The invariant "${name}" is broken at tick ${tick}.`,
      remedy:
        "`retick shrink` cuts the replay down to the inputs that matter, and `retick blame` finds the line that last changed a field.",
      ...(await findBreakingWrite(first, name, tick, work)),
    });
  }
  return [...found.values()];
}
