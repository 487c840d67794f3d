// `save` and `inspect` are called at ticks that the game does not choose: a keyframe falls where the recorder puts
// it, and hashes may be sparse. So a hook that changes the game makes peers differ, and makes recording change the
// run. To find one, the first run is replayed with the hook called less or more often than it was.
import { diffStates } from "../../diff/index.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { shownStateOf, type Snapshot } from "../../simulation/index.ts";
import { culpritAt, distinctCulprits } from "../culprit.ts";
import { findTurningPoint } from "../explain/experiment.ts";
import { HOOK_REMEDY } from "../explain/remedies.ts";
import { changesOf } from "../explain/wording.ts";
import type { History } from "../heaps/history.ts";
import { functionLineOf } from "../source-line.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";
import { explainByHeaps } from "./trial.ts";

/** When the hooks are called before the tick that is compared. */
interface Schedule {
  savesAt(tick: number): boolean;
  hashes: boolean;
}

interface Variant extends Schedule {
  hook: "save" | "inspect";
  /** Follows "a run in which it is". */
  how: string;
}

function variantsOf({ simulation: { save, inspect, snapshots } }: FirstRun, asRecorded: Schedule): Variant[] {
  const unhashed = { ...asRecorded, hashes: false, how: "not called at earlier ticks" };
  if (!inspect) return save ? [{ ...unhashed, hook: "save" }] : [];
  const ofSave: Variant[] = [
    { hook: "save", how: "never called", hashes: true, savesAt: () => false },
    { hook: "save", how: "called at each tick", hashes: true, savesAt: () => true },
  ];
  return [...(save && snapshots !== false ? ofSave : []), { ...unhashed, hook: "inspect" }];
}

class HookTrials {
  private readonly first: FirstRun;
  private readonly work: WorkOptions;

  constructor(first: FirstRun, work: WorkOptions) {
    this.first = first;
    this.work = work;
  }

  /** Undefined where the code fails on the way. */
  async stateAt({ savesAt, hashes }: Schedule, to: number): Promise<Snapshot | undefined> {
    const { engine } = this.first;
    let state: Snapshot | undefined;
    const onTick = (run: Resimulation): void => void (hashes && run.tick < to && run.hash());
    const script = { ...engine.script, wasSavedAt: savesAt };
    await engine.resultOf(
      { script, to, onTick, work: this.work },
      (run) => (state = run.capture(false)).hash,
    );
    return state;
  }

  async differsAt(schedule: Schedule, tick: number): Promise<boolean> {
    return (await this.stateAt(schedule, tick))?.hash !== (await this.first.replay.record(tick)).hash;
  }

  /** The first tick for which `test` holds, in a run with these saves. */
  async findTick(
    savesAt: Schedule["savesAt"],
    test: (run: Resimulation, record: TickRecord) => boolean,
  ): Promise<number | undefined> {
    const { engine, replay } = this.first;
    let found: number | undefined;
    const onTick = (run: Resimulation, record: TickRecord): boolean =>
      (found = test(run, record) ? record.tick : undefined) !== undefined;
    const script = { ...engine.script, wasSavedAt: savesAt };
    await engine.resultOf({ script, to: replay.lastTick, onTick, work: this.work });
    return found;
  }

  async findDivergence(schedule: Schedule): Promise<number | undefined> {
    if (schedule.hashes)
      return this.findTick(schedule.savesAt, (run, record) => run.matches(record) === false);
    // With no hashes on the way, a difference that ends again shows only if a run ends within it.
    for (let end = this.first.replay.lastTick; end >= 1; end >>= 1)
      if (await this.differsAt(schedule, end))
        return findTurningPoint(end, (tick) => this.differsAt(schedule, tick));
    return undefined;
  }
}

export async function sideEffectObservations(first: FirstRun, work: WorkOptions): Promise<Observation[]> {
  const { engine, bundle, simulation, snapshotTicks } = first;
  if (!simulation.save && !simulation.inspect) return [];
  const trials = new HookTrials(first, work);
  const savesAt = (tick: number): boolean => snapshotTicks.has(tick) || engine.script.wasSavedAt(tick);
  const asRecorded = { savesAt, hashes: true };
  const found = (
    hook: Variant["hook"],
    tick: number,
    evidence: string,
    paths: string[] = [],
    heaps?: Awaited<ReturnType<typeof explainByHeaps>>,
  ): Observation[] => {
    const message = [`\`${hook}\` changes the game: ${evidence}.`, ...(heaps?.sentences.slice(1) ?? [])].join(
      " ",
    );
    const line = functionLineOf(simulation[hook]!, bundle);
    const ofHook = culpritAt(line, {
      role: "call",
      proven: true,
      reason: `This \`${hook}\` changes the game.`,
    });
    const written = heaps?.culprits ?? [];
    return [
      {
        kind: "side-effect",
        tick,
        paths,
        ...line,
        culprits: distinctCulprits([...written.slice(0, 1), ...ofHook, ...written]),
        hidden: heaps?.hidden,
        message,
        remedy: HOOK_REMEDY,
      },
    ];
  };

  // Each hash calls one of the two hooks.
  const hashing: Variant["hook"] = simulation.inspect ? "inspect" : "save";
  const saves = simulation.save && simulation.inspect && simulation.snapshots !== false;
  const historyOf = (schedule: Schedule): Partial<History> => ({
    hooksAfter: (tick) => [
      ...(schedule.hashes ? [hashing] : []),
      ...(saves && schedule.savesAt(tick) ? (["save"] as const) : []),
    ],
  });

  const unsteadyTick = await trials.findTick(savesAt, (run) => !run.stillHas(run.hash()));
  if (unsteadyTick !== undefined)
    return found(
      hashing,
      unsteadyTick,
      `it returns different results when it is called twice at tick ${unsteadyTick}`,
    );
  for (const variant of variantsOf(first, asRecorded)) {
    const tick = await trials.findDivergence(variant);
    if (tick === undefined) continue;
    if (await trials.differsAt(asRecorded, tick)) return [];
    const [expected, actual] = [await trials.stateAt(asRecorded, tick), await trials.stateAt(variant, tick)];
    const { paths } = changesOf(actual ? diffStates(shownStateOf(expected!), shownStateOf(actual)) : []);
    const where = paths.length > 0 ? `, in ${paths[0]}` : "";
    return found(
      variant.hook,
      tick,
      `a run in which it is ${variant.how} differs from the first run at tick ${tick}${where}`,
      paths,
      await explainByHeaps(
        first,
        { donor: historyOf(asRecorded), receiver: historyOf(variant), tick },
        HOOK_REMEDY,
        work,
      ),
    );
  }
  return [];
}
