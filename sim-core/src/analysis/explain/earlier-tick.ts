import { isRetickError } from "../../errors.ts";
import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { parsePath } from "../../state/index.ts";
import { isReference } from "../../state/kinds.ts";
import { textOf } from "../shown.ts";
import { placesAlong, rootOf } from "../trace/places.ts";
import { tracedCodeOf } from "../trace/traced-code.ts";
import { findTurningPoint } from "./experiment.ts";
import type { RunLabel } from "./explanation.ts";

type Runs = Record<RunLabel, Reproduction>;

/** The same run at an earlier tick, reached with all that lies outside its state. */
async function reproductionAt(run: Reproduction, tick: number, work: WorkOptions): Promise<Reproduction> {
  const stateAt = (at: number): Promise<Reproduction["after"]> =>
    run.engine.experiment({ tick: at, heap: true, work }, (lent) => lent.run.capture(false));
  const before = tick > 0 ? await stateAt(tick - 1) : undefined;
  const after = await stateAt(tick);
  return { ...run, tick, start: undefined, hasCheckpoint: true, before, after, result: after!.hash };
}

/**
 * For a path outside the hash that differs before the runs' tick: both runs at a tick that made it differ, found by
 * bisection. Undefined where it differs from the first tick of a run that starts in mid-game, or is not a path.
 */
export async function findEarlierTick(
  runs: Runs,
  path: string,
  work: WorkOptions,
): Promise<Runs | undefined> {
  const valueIn = ({ engine, code }: Reproduction, tick: number): Promise<unknown> =>
    engine.experiment({ tick, heap: true, work }, ({ run: { machine } }) => {
      const [root, rest] = rootOf(parsePath(path), machine, () => ({ value: machine.state }));
      const { value } = placesAlong(root, rest, machine, tracedCodeOf(code.bundle!)).at(-1)!;
      return isReference(value) ? textOf(value) : value;
    });
  const differsAt = async (tick: number): Promise<boolean> =>
    !Object.is(await valueIn(runs.a, tick), await valueIn(runs.b, tick));

  const headers = [runs.a, runs.b].map(({ script }) => script.header);
  const [firstTick, lastTick] = [Math.max(...headers.map((header) => header.firstTick)), runs.a.tick - 1];
  try {
    if (lastTick < firstTick || !(await differsAt(lastTick))) return undefined;
  } catch (error) {
    if (isRetickError(error, "bad-path")) return undefined;
    throw error;
  }
  const isFromStart = await differsAt(firstTick);
  if (isFromStart && headers.some(({ startsWithInit }) => !startsWithInit)) return undefined;
  const tick = isFromStart
    ? 0
    : firstTick + (await findTurningPoint(lastTick - firstTick, (count) => differsAt(firstTick + count)));
  return { a: await reproductionAt(runs.a, tick, work), b: await reproductionAt(runs.b, tick, work) };
}
