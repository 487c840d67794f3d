import { heapOf } from "../../instrument/exposed-code.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Resimulation, ResimulationOptions } from "../../replay/engine/resimulation.ts";
import type { TickRange, WorkOptions } from "../../replay/index.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import { announceStep } from "../../simulation/host.ts";
import type { SimulationInstance } from "../../simulation/instance.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { currentStack } from "../call-stack.ts";
import { withPortableValues } from "../query/portable-values.ts";
import type { LineSite } from "./bundle-lines.ts";

type Accessor = (key: number, object?: unknown) => unknown;

/** One run of a line. It is valid only during the call that gets it. */
export interface Hit {
  tick: number;
  /** The live state; undefined until `init` has returned. */
  state: unknown;
  /** Reads a slot of the query's accessor. */
  read: Accessor;
  stack(): StackFrame[];
  /** Runs `work` so that the game sees nothing of it: no ambient read, and no write to what `roots` lead to. */
  isolate<Result>(roots: unknown[], mayWrite: boolean, work: () => Result): Result;
}

/** What a scan needs of a `LineQuery`. */
export interface Query {
  site: LineSite;
  accessor: string;
  mayWrite: boolean;
}

/** "unverified" is for a tick after the last recorded hash. */
export type TickVerdict = "verified" | "unverified" | "mismatch";

export interface LineScan<Found> extends TickRange {
  query?: Query;
  /** `found` is what has been kept of this tick so far. */
  onHit?(hit: Hit, found: Found[]): void;
  /** Gets the number of times that each site ran in the step, in code that counts. */
  afterStep?(counts: Uint32Array, found: Found[]): void;
  /** Called once for each tick, in order. `true` ends the scan. */
  onTick(tick: number, found: Found[], verdict: TickVerdict): boolean | void;
  onPause?(): unknown;
  /** Runs from the first tick on an instance of its own, and leaves no checkpoints. */
  runsAlone?: boolean;
  /** Starts at no keyframe, since the line may read what a snapshot lacks. */
  needsHeap?: boolean;
  work: WorkOptions;
}

/** What the rewritten code reads and calls. */
export class Probes {
  counts = new Uint32Array();
  /** The index of the site that is listened to. */
  site = -1;
  accessor = "";
  onHit: ((read: Accessor) => void) | undefined;

  /** An expression may call the very function that it stands in. */
  hit(read: Accessor): void {
    const { site } = this;
    this.site = -1;
    this.onHit?.(read);
    this.site = site;
  }
}

/** Switches the probes on for the steps of a scan's ticks, and not for hooks such as `save` and `inspect`. */
export class Listener<Found> implements Hit {
  tick = 0;
  read!: Accessor;
  run: Resimulation | undefined;
  private found: Found[] = [];
  /** Known once its modules have loaded. */
  private loaded: SimulationInstance | undefined;
  private readonly scan: LineScan<Found>;
  private readonly engine: ReplayEngine;
  private readonly probes: Probes;
  private readonly undoesAll: boolean;

  constructor(scan: LineScan<Found>, engine: ReplayEngine, probes: Probes, undoesAll: boolean) {
    this.scan = scan;
    this.engine = engine;
    this.probes = probes;
    this.undoesAll = undoesAll;
    probes.accessor = scan.query?.accessor ?? "";
    probes.onHit = (read) => {
      this.read = read;
      scan.onHit?.(this, this.found);
    };
  }

  private get instance(): SimulationInstance | undefined {
    return this.run?.machine.instance ?? this.loaded;
  }

  get state(): unknown {
    return this.run?.machine.state;
  }

  /** The engine asks for an ambient handler just before it runs the modules, `setup`, `init` or a step. */
  readonly intercept: ResimulationOptions["intercept"] = (handler, phase) => {
    const { scan, probes } = this;
    const { firstTick, startsWithInit } = this.engine.replay.header;
    this.tick = typeof phase === "number" ? phase : firstTick;
    const isStep = this.tick > firstTick;
    // The modules may be loaded twice, where the first guess at their ambient policy was wrong.
    if (isStep || phase === "loading") {
      this.found = [];
      probes.counts.fill(0);
    }
    const isWanted = this.tick >= scan.firstTick && this.tick <= scan.lastTick && (isStep || startsWithInit);
    probes.site = isWanted && scan.query ? scan.query.site.index : -1;
    return handler;
  };

  /** Gives what was found since the step began. */
  stop(): Found[] {
    const { scan, probes, tick, found } = this;
    const { firstTick, startsWithInit } = this.engine.replay.header;
    probes.site = -1;
    this.found = [];
    if (tick >= scan.firstTick && tick <= scan.lastTick && (tick > firstTick || startsWithInit))
      scan.afterStep?.(probes.counts, found);
    return found;
  }

  /** The same code, which tells of its instance before there is a run. */
  watching(code: CodeSource): CodeSource {
    return { locate: code.locate, load: async (...args) => (this.loaded = await code.load(...args)) };
  }

  stack(): StackFrame[] {
    return this.instance?.locate(currentStack()) ?? [];
  }

  isolate<Result>(roots: unknown[], mayWrite: boolean, work: () => Result): Result {
    const evaluate = (): Result => withPortableValues(this.engine.replay.header, this.tick, work);
    if (!mayWrite && !this.undoesAll) return evaluate();
    const heap = this.instance && heapOf(this.instance);
    if (!heap)
      throw new Error("An expression that may have side effects cannot be evaluated while the modules load.");
    // A step with many checkpoints in it must not pass for an endless loop.
    announceStep();
    const checkpoint = heap.take(roots);
    try {
      return evaluate();
    } finally {
      heap.restore(checkpoint);
      heap.release(checkpoint);
    }
  }
}
