// Code with probes at some of its lines, and the scan that listens to them. What a probe finds in a tick is held back
// until a recorded hash confirms that tick. Where the hash differs, the scan asks whether the run matches with no one
// listening. If so, it was the scan's fault, and it takes those ticks again in a surer way: first from the run's own
// beginning in place of a keyframe, and then with a checkpoint of the heap around every evaluation.
import { RetickError } from "../../errors.ts";
import { exposedCodeOf } from "../../instrument/exposed-code.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import { insertProbes } from "../../instrument/statement-sites.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { runsOnOtherBuild } from "../../replay/engine/loan.ts";
import { isSimulationFault, type Resimulation } from "../../replay/engine/resimulation.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { serialQueue } from "../../replay/work.ts";
import { announceStep } from "../../simulation/host.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import type { BundleLines, LineSite } from "./bundle-lines.ts";
import { isLibraryFile } from "./files.ts";
import { type LineScan, Listener, Probes, type Query, type TickVerdict } from "./listener.ts";

const PROBES = "retickProbes";

const WAYS = ["nearest-start", "first-tick", "undoing-all"] as const;
type Way = (typeof WAYS)[number];

/** Where an attempt stopped short: the first tick that it has not reported, and the one whose hash differed. */
interface Setback {
  nextTick: number;
  mismatchTick: number;
}

export class ProbedCode {
  readonly engine: ReplayEngine;
  private readonly code: RewrittenCode;
  private readonly probes = new Probes();
  private readonly inTurn = serialQueue();
  /** The first tick known not to match even with no one listening. */
  private divergenceTick = Infinity;

  private constructor(
    engine: ReplayEngine,
    bundle: SimulationBundle,
    sites: LineSite[],
    probeOf: (site: LineSite) => string,
  ) {
    this.code = rewrittenCode(bundle, insertProbes(sites, probeOf), { [PROBES]: this.probes });
    this.engine = engine.instrumented(this.code);
    announceStep();
  }

  /** For one query, and as quick as the plain code. */
  static forQuery(engine: ReplayEngine, { bundle }: BundleLines, { site, accessor }: Query): ProbedCode {
    return new ProbedCode(engine, bundle, [site], () => `${PROBES}.site>=0&&${PROBES}.hit(${accessor})`);
  }

  /**
   * Counts every site, and serves any query in the user's files and in `libraryFile`, so that going from line to line
   * needs no new checkpoints. `eval` gives it the line's scope, at a cost that the hot loops of libraries are spared.
   */
  static forAllLines(engine: ReplayEngine, { bundle, sites }: BundleLines, libraryFile?: string): ProbedCode {
    const files = [...new Set(sites.map(({ file }) => file))];
    const queried = new Set(files.filter((file) => file === libraryFile || !isLibraryFile(file)));
    const probed = new ProbedCode(engine, bundle, sites, ({ index, file }) => {
      const listen = `,${PROBES}.site===${index}&&${PROBES}.hit(eval(${PROBES}.accessor))`;
      return `${PROBES}.counts[${index}]++${queried.has(file) ? listen : ""}`;
    });
    probed.probes.counts = new Uint32Array(sites.length);
    return probed;
  }

  /** Scans that overlap take turns. Gives the error of the simulation that ended this one early, if any did. */
  scan<Found>(scan: LineScan<Found>): Promise<RetickError | undefined> {
    return this.inTurn(async () => {
      let way: Way =
        scan.runsAlone || scan.needsHeap || scan.query?.mayWrite ? "first-tick" : "nearest-start";
      for (let { firstTick } = scan; ;) {
        const ending = await this.attempt({ ...scan, firstTick }, way);
        if (!ending || !("nextTick" in ending)) return ending;
        firstTick = ending.nextTick;
        if (await this.matchesUnheard(ending.mismatchTick, scan.work))
          way = this.surerWay(way, ending.mismatchTick);
        else this.divergenceTick = ending.mismatchTick;
      }
    });
  }

  private surerWay(way: Way, tick: number): Way {
    const next = WAYS.at(WAYS.indexOf(way) + 1);
    if (next) return next;
    throw new RetickError(
      "bad-input",
      `The expression changes the run at tick ${tick} in a way that cannot be undone, for example by advancing an iterator. Use an expression without side effects.`,
      { tick },
    );
  }

  private async matchesUnheard(tick: number, work: WorkOptions): Promise<boolean> {
    const record = await this.engine.script.record(tick);
    try {
      return await this.engine.experiment(
        { tick, heap: true, work },
        ({ run }) => run.matches(record) !== false,
      );
    } catch (error) {
      if (isSimulationFault(error)) return false;
      throw error;
    }
  }

  private async attempt<Found>(scan: LineScan<Found>, way: Way): Promise<Setback | RetickError | undefined> {
    const { engine, probes } = this;
    const { replay } = engine;
    const { firstTick, lastTick, query, work, onPause } = scan;
    const listener = new Listener(scan, engine, probes, way === "undoing-all");
    let unconfirmed: [tick: number, found: Found[]][] = [];
    let nextTick = firstTick;
    let setback: Setback | undefined;

    const report = (verdict: TickVerdict): boolean => {
      // What another run's build makes of these inputs is never shown as this run.
      const isHidden = verdict === "mismatch" && runsOnOtherBuild(replay);
      const isEnded = unconfirmed.some(([tick, found]) => scan.onTick(tick, isHidden ? [] : found, verdict));
      nextTick += unconfirmed.length;
      unconfirmed = [];
      return isEnded || nextTick > lastTick;
    };
    const judge = (tick: number, matches: boolean | undefined): boolean => {
      if (matches === undefined) return false;
      if (matches || tick >= this.divergenceTick) return report(matches ? "verified" : "mismatch");
      setback = { nextTick, mismatchTick: tick };
      return true;
    };
    const endStep = (tick: number): void => {
      const found = listener.stop();
      if (tick >= firstTick && tick <= lastTick) unconfirmed.push([tick, found]);
    };
    const onTick = (run: Resimulation, record: TickRecord): boolean => {
      listener.run = run;
      endStep(record.tick);
      return record.tick >= firstTick && judge(record.tick, run.matches(record));
    };
    const to = Math.max(lastTick, replay.lastTick);
    const heap = way === "undoing-all" || query?.mayWrite === true;
    const { intercept } = listener;

    try {
      if (scan.runsAlone || firstTick === replay.firstTick) {
        const code = listener.watching(heap ? exposedCodeOf(this.code) : this.code);
        await engine.run({ code, intercept, to, onTick, onPause, work });
      } else {
        await engine.experiment({ tick: firstTick - 1, heap: way !== "nearest-start", work }, ({ run }) => {
          listener.run = run;
          run.intercept = intercept;
          return engine.advance(run, { to, onTick, onPause, work });
        });
      }
      if (!setback) report("unverified");
      return setback;
    } catch (error) {
      if (!isSimulationFault(error) || error.tick === undefined || error.tick < firstTick) throw error;
      if (nextTick + unconfirmed.length === error.tick) endStep(error.tick);
      const isRecorded = error.tick === replay.failure?.tick;
      judge(error.tick, isRecorded);
      return setback ?? (isRecorded ? undefined : error);
    } finally {
      listener.stop();
    }
  }
}
