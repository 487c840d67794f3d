// Where snapshots cannot restore a game, checkpoints of its whole heap do. They belong to one module instance, which
// runs rewritten code, and are taken as that instance passes through the run.
import { heapOf } from "../../instrument/exposed-code.ts";
import type { Heap, HeapCheckpoint } from "../../instrument/heap/heap.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { Resimulation } from "./resimulation.ts";
import { realTimeMs } from "../recording/host-facts.ts";

export interface Checkpoint {
  tick: number;
  /** Of the state that it holds, whether or not that matched the recording. It judges each restore. */
  hash: number;
  state: unknown;
  heap: HeapCheckpoint;
}

const DEFAULT_BUDGET_BYTES = 320 * 1024 * 1024;
/** A seek simulates up to one interval, so that should take about this long. */
const INTERVAL_MS = 40;
const INTERVAL_TICKS = { least: 16, usual: 128, most: 256 };
/** Verifying the ticks between two checkpoints should take at least this many times as long as taking one. */
const VERIFYING_PER_TAKING = 4;
/** How much each new measurement counts in the running averages. */
const SMOOTHING = { step: 1 / 64, take: 1 / 4 };

/** Rewriting about this much code for checkpoints is taken to cost as much as one step. */
const CHARACTERS_PER_STEP = 200;

export function isWorthRewriting({ bundle }: CodeSource, stepCount: number): boolean {
  return bundle !== undefined && stepCount * CHARACTERS_PER_STEP > bundle.code.length;
}

export class Checkpoints {
  /** The re-simulation that they restore, once there is one. */
  run: Resimulation | undefined;
  /** What any of them could not copy. */
  readonly omissions = new Set<string>();
  private readonly budgetBytes: number;
  /** By tick. The first and the last are never dropped. */
  private list: Checkpoint[] = [];
  private stepMs = 0;
  private takeMs = 0;
  private hashMs = 0;

  constructor(budgetBytes = DEFAULT_BUDGET_BYTES) {
    this.budgetBytes = budgetBytes;
  }

  get byteLength(): number {
    return this.heap?.byteLength ?? 0;
  }

  get lastTick(): number | undefined {
    return this.list.at(-1)?.tick;
  }

  /** In ticks. It follows what steps and checkpoints have cost. */
  get interval(): number {
    const { least, usual, most } = INTERVAL_TICKS;
    if (this.stepMs === 0) return least;
    const forSeeking = Math.min(usual, INTERVAL_MS / this.stepMs);
    const forTaking = Math.min(
      Math.max(most, VERIFYING_PER_TAKING * this.takeMs),
      (VERIFYING_PER_TAKING * this.takeMs) / (this.stepMs + this.hashMs),
    );
    return Math.ceil(Math.max(least, forSeeking, forTaking));
  }

  /** Drops all, and takes the first of this run if one is given. */
  reset(run?: Resimulation): void {
    this.run = run;
    this.list = [];
    if (run) this.take(run.tick);
  }

  dropAfter(tick: number): void {
    for (const { heap } of this.list.splice(this.countUpTo(tick))) this.heap!.release(heap);
  }

  /** The latest one after `afterTick` and up to `tick`. */
  latest(afterTick: number, tick: number): Checkpoint | undefined {
    const found = this.list[this.countUpTo(tick) - 1] as Checkpoint | undefined;
    return found && found.tick > afterTick ? found : undefined;
  }

  /** Call it after each step of `run`, with the time that the step began at. */
  afterStep(startMs: number, playheadTick: number): void {
    const { tick } = this.run!;
    const stepMs = realTimeMs() - startMs;
    this.stepMs += (stepMs - this.stepMs) * (this.stepMs === 0 ? 1 : SMOOTHING.step);
    const { interval } = this;
    const count = this.countUpTo(tick);
    const nextTick = this.list.at(count)?.tick ?? Infinity;
    if (tick - this.list[count - 1].tick >= interval && nextTick - tick >= interval / 2)
      this.take(playheadTick);
  }

  /** Takes one of the tick that `run` stands at, unless there is one. */
  take(playheadTick: number): void {
    const run = this.run!;
    const { machine, tick } = run;
    if (this.latest(tick - 1, tick)) return;
    const hashStartMs = realTimeMs();
    const hash = run.hash();
    const startMs = realTimeMs();
    this.hashMs += (startMs - hashStartMs - this.hashMs) * SMOOTHING.take;
    machine.instance.activate?.();
    const heap = this.heap!.take(run.roots);
    // The first one copies everything, and says little about the others.
    if (this.list.length > 0) this.takeMs += (realTimeMs() - startMs - this.takeMs) * SMOOTHING.take;
    for (const omission of heap.omissions) this.omissions.add(omission);
    this.list.splice(this.countUpTo(tick), 0, { tick, hash, state: machine.state, heap });
    while (this.byteLength > this.budgetBytes && this.list.length > 2) this.dropOne(playheadTick);
  }

  /** Gives false if the state is not then the one that the checkpoint was taken of. */
  restore({ tick, hash, state, heap }: Checkpoint): boolean {
    const run = this.run!;
    run.machine.instance.activate?.();
    const isWhole = this.heap!.restore(heap);
    run.resumeAt(tick, state);
    return isWhole && run.stillHas(hash);
  }

  private get heap(): Heap | undefined {
    return this.run && heapOf(this.run.machine.instance);
  }

  private countUpTo(tick: number): number {
    let [low, high] = [0, this.list.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.list[middle].tick <= tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Drops the one that leaves the smallest gap. A gap at the playhead counts four times as much as one far from it. */
  private dropOne(playheadTick: number): void {
    const { list } = this;
    const nearTicks = (list.at(-1)!.tick - list[0].tick) / 16;
    const costAt = (at: number): number =>
      (list[at + 1].tick - list[at - 1].tick) *
      (1 + (3 * nearTicks) / (nearTicks + Math.abs(list[at].tick - playheadTick)));
    let cheapest = 1;
    for (let at = 2; at < list.length - 1; at++) if (costAt(at) < costAt(cheapest)) cheapest = at;
    this.heap!.release(list.splice(cheapest, 1)[0].heap);
  }
}
