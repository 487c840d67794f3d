import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { type AmbientPhase, describePhase } from "../../simulation/ambient/portable.ts";
import { realm, withHandler } from "../../simulation/ambient/realm.ts";
import { codeSourceOf } from "../../simulation/index.ts";
import type { AmbientHandler } from "../../simulation/ambient/handler.ts";
import { currentStack } from "../call-stack.ts";
import { sourceLineOf } from "../source-line.ts";
import { tickOf } from "./ambient.ts";
import { type Comparator, type ComparatorFault, comparatorFault } from "./comparator.ts";
import { keyOf, type Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";
import { type Patch, withPatches } from "./patch.ts";

const FAULTS: Record<ComparatorFault | "draws", string> = {
  boolean: "returns a boolean",
  "no-tie": "does not return 0 for equal items",
  inconsistent: "contradicts itself",
  draws: "draws from ctx.random, once for each comparison",
};

const REMEDY =
  "Return a negative number, 0 or a positive number, and break ties by id; sortBy does both. To shuffle, use ctx.random.shuffle.";

/** Replays the run and tries each comparator on the very items that it sorts. */
export async function comparatorObservations(
  { bundle, replay, engine }: FirstRun,
  work: WorkOptions,
): Promise<Observation[]> {
  const found = new Map<string, Observation>();
  let running: { handler: AmbientHandler; phase: AmbientPhase } | undefined;
  let run: Resimulation | undefined;

  /** The extra calls must use up no recorded value and no draw. */
  function faultOf(list: ArrayLike<unknown>, compare: Comparator): keyof typeof FAULTS | undefined {
    const random = run?.machine.random;
    const before = random?.getState();
    const fault = withHandler(undefined, () => comparatorFault(list, compare));
    if (before === undefined || random?.getState() === before) return fault;
    random?.setState(before);
    return "draws";
  }

  function examine(list: ArrayLike<unknown>, compare: unknown): void {
    if (typeof compare !== "function" || !running || realm().handler !== running.handler) return;
    const { phase } = running;
    const fault = faultOf(list, compare as Comparator);
    const line = fault && sourceLineOf(codeSourceOf(bundle).locate(currentStack()), bundle);
    if (!fault || !line?.source) return;
    const message = `The comparator of a sort ${describePhase(phase)} ${FAULTS[fault]}, so JS engines give different orders.`;
    const observation: Observation = {
      kind: "comparator",
      tick: tickOf(phase),
      ...line,
      message,
      remedy: REMEDY,
    };
    if (!found.has(keyOf(observation))) found.set(keyOf(observation), observation);
  }

  const watching: Patch[2] = (native) =>
    function (...args) {
      examine(this as ArrayLike<unknown>, args[0]);
      return native.apply(this, args);
    };
  const owners = [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype) as object];
  const patches = owners.flatMap((owner) => ["sort", "toSorted"].map((key): Patch => [owner, key, watching]));
  const intercept = (handler: AmbientHandler, phase: AmbientPhase): AmbientHandler =>
    (running = { handler, phase }).handler;
  // A comparator with effects of its own makes this run diverge, and what follows then never happened.
  const onTick = (current: Resimulation, record: TickRecord): boolean =>
    (run = current).matches(record) === false;
  await withPatches(patches, () => engine.resultOf({ to: replay.lastTick + 1, intercept, onTick, work }));
  return [...found.values()];
}
