import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay, TickRange, WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import type { Code } from "../../simulation/index.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { defineField } from "../../state/classes.ts";
import { tickCountOf } from "../query/search.ts";
import type { BundleLines, SourcePlace } from "./bundle-lines.ts";
import { findSourceFile, isLibraryFile } from "./files.ts";
import { LineQuery, parseCondition } from "./line-query.ts";
import type { Hit, TickVerdict } from "./listener.ts";
import { bundleLinesOf } from "./log-line.ts";
import { ProbedCode } from "./probed-code.ts";
import { describeThrownValue, type Remarks, ScanNotes, ValueCopier } from "./scan-notes.ts";

export interface Breakpoint extends SourcePlace {
  /** An expression over the line's variables. A hit at which it throws does not count, and is told of. */
  condition?: string;
}

export interface HitCounts {
  status: TickVerdict;
  /** Each line with code. The first count is the line's; any others are of the statements and functions within it. */
  lines: { line: number; counts: number[] }[];
}

export interface BreakpointHit extends Remarks {
  status: TickVerdict;
  /** How many hits the tick has. Without any, the fields below are empty. */
  count: number;
  /** Counts from 0. */
  index: number;
  /** Innermost first. */
  stack: StackFrame[];
  /** Inert data by name, innermost first. */
  locals: Record<string, unknown>;
}

const FIRST_WINDOW_TICKS = 64;

/** What the user would call the locals: not a module's constants, nor the functions around the line. */
function localsReader(query: LineQuery): (hit: Hit) => BreakpointHit["locals"] {
  const variables = [...query.variables].filter(
    ([, { scope, isInSource, isReassigned, laterLine }]) =>
      isInSource && laterLine === undefined && (scope === "local" || scope === "closure" || isReassigned),
  );
  const readers = [...variables, ["this", undefined] as const].map(([name, variable]) => ({
    name,
    scope: variable?.scope,
    read: query.reader(name),
  }));
  return (hit) => {
    const locals = {};
    const { copy } = new ValueCopier();
    for (const { name, scope, read } of readers) {
      try {
        const value = read(hit);
        const isNoise =
          scope === undefined ? value === undefined : scope !== "local" && typeof value === "function";
        if (!isNoise) defineField(locals, name, copy(value));
      } catch (thrown) {
        // A variable that has no value yet is left out.
        if (!(thrown instanceof ReferenceError))
          defineField(locals, name, `(${describeThrownValue(thrown)})`);
      }
    }
    return locals;
  };
}

/**
 * Hit counts and breakpoints in a finished run. It keeps its rewritten code and its checkpoints from call to call.
 *
 * ```ts
 * const source = new SourceDebugger(replay);
 * const breakpoint = { file: "combat.ts", line: 15, condition: "enemy.hp < 5" };
 * const { tick } = await source.findTick(breakpoint, 4812, { backward: true });
 * if (tick !== undefined) console.log((await source.hitAt(breakpoint, tick, 0)).locals);
 * ```
 */
export class SourceDebugger {
  private readonly engine: ReplayEngine;
  private userCode: ProbedCode | undefined;
  /** For the last library file that had a breakpoint. */
  private libraryCode: { file: string; probed: ProbedCode } | undefined;

  /** `code` is used in place of the replay's own. */
  constructor(replay: Replay, { code }: { code?: Code } = {}) {
    this.engine = new ReplayEngine(replay, { code });
  }

  /** How often each line of a file ran in the step that led to a tick, or before the first tick's state. */
  async countHits(name: string, tick: number, work: WorkOptions = {}): Promise<HitCounts> {
    this.engine.replay.assertTick(tick);
    const lines = await bundleLinesOf(this.engine);
    const sites = lines.linesOf(findSourceFile(lines.bundle, name)).sort(([a], [b]) => a - b);
    const result: HitCounts = { status: "mismatch", lines: [] };
    await this.probedFor(lines).scan<HitCounts["lines"]>({
      firstTick: tick,
      lastTick: tick,
      work,
      afterStep(counts, found) {
        const ran = sites.filter(([, [{ isTopLevel, index }]]) => !isTopLevel || counts[index] > 0);
        found.push(ran.map(([line, sites]) => ({ line, counts: sites.map(({ index }) => counts[index]) })));
      },
      onTick: (_, [counted = []], status) => void Object.assign(result, { status, lines: counted }),
    });
    return result;
  }

  /** The nearest tick after this one, or before it, in which the breakpoint is hit. */
  async findTick(
    breakpoint: Breakpoint,
    tick: number,
    { backward = false, ...work }: WorkOptions & { backward?: boolean } = {},
  ): Promise<Remarks & { tick?: number }> {
    const { replay } = this.engine;
    replay.assertTick(tick);
    const { query, probed, onHit } = await this.prepare(breakpoint);
    const notes = new ScanNotes();
    const total = backward ? tick - replay.firstTick : replay.lastTick - tick;
    const onProgress: WorkOptions["onProgress"] = (done, part) =>
      // The way to the first tick that is read may be most of the work.
      notes.read.length === 0
        ? work.onProgress?.(done, part)
        : reportProgress(work, tickCountOf(notes.read), total);
    let foundTick: number | undefined;
    for (const range of backward
      ? this.rangesBefore(tick)
      : [{ firstTick: tick + 1, lastTick: replay.lastTick }]) {
      if (foundTick !== undefined || total === 0) break;
      const fault = await probed.scan<true | string>({
        ...range,
        query,
        work: { ...work, onProgress },
        onHit: (hit, found) => found.at(-1) === true || onHit(hit, found),
        onTick(at, found, verdict) {
          notes.noteTick(at, verdict);
          for (const error of found) if (error !== true) notes.noteError(at, error);
          if (found.includes(true) && verdict !== "mismatch") foundTick = at;
          return foundTick !== undefined && !backward;
        },
      });
      notes.fault ??= fault;
    }
    return { tick: foundTick, ...notes.remarks("The condition") };
  }

  /** One hit in a tick. An index past the end gives the last. */
  async hitAt(
    breakpoint: Breakpoint,
    tick: number,
    index: number,
    work: WorkOptions = {},
  ): Promise<BreakpointHit> {
    this.engine.replay.assertTick(tick);
    const { query, probed, onHit } = await this.prepare(breakpoint);
    const localsAt = localsReader(query);
    const { file, line, column } = query.site;
    const notes = new ScanNotes();
    const result = {
      status: "mismatch" as TickVerdict,
      count: 0,
      index: 0,
      stack: [] as StackFrame[],
      locals: {},
    };
    let seen: Pick<BreakpointHit, "index" | "stack" | "locals"> | undefined;
    let hitCount = 0;
    notes.fault = await probed.scan<true | string>({
      firstTick: tick,
      lastTick: tick,
      query,
      work,
      onHit(hit, found) {
        // The scan may take the tick again.
        if (found.length === 0) hitCount = 0;
        if (!onHit(hit, found) || hitCount++ !== index) return;
        const [own, ...callers] = hit.stack();
        seen = { index, stack: [{ ...own, file, line, column }, ...callers], locals: localsAt(hit) };
      },
      onTick(_, found, status) {
        notes.noteTick(tick, status);
        for (const error of found) if (error !== true) notes.noteError(tick, error);
        const count = found.filter((outcome) => outcome === true).length;
        Object.assign(result, { status, count }, index < count && seen);
      },
    });
    if (result.count > 0 && index >= result.count)
      return this.hitAt(breakpoint, tick, result.count - 1, work);
    return { ...result, ...notes.remarks("The condition") };
  }

  /** `onHit` notes `true` where the condition holds, and the error where it throws. It tells whether it holds. */
  private async prepare(breakpoint: Breakpoint): Promise<{
    query: LineQuery;
    probed: ProbedCode;
    onHit(hit: Hit, found: (true | string)[]): boolean;
  }> {
    const condition = parseCondition(breakpoint.condition);
    const lines = await bundleLinesOf(this.engine);
    const query = new LineQuery(lines, breakpoint, condition ? [condition] : []);
    const holdsAt = condition && query.evaluator(condition, Boolean);
    function onHit(hit: Hit, found: (true | string)[]): boolean {
      try {
        return (!holdsAt || holdsAt(hit)) && found.push(true) > 0;
      } catch (thrown) {
        found.push(describeThrownValue(thrown));
        return false;
      }
    }
    return { query, probed: this.probedFor(lines, query.site.file), onHit };
  }

  private probedFor(lines: BundleLines, file?: string): ProbedCode {
    const make = (libraryFile?: string): ProbedCode =>
      ProbedCode.forAllLines(
        this.engine.variant({ exposesHeap: this.engine.restoresAnyState && lines.changesModules }),
        lines,
        libraryFile,
      );
    if (file === undefined || !isLibraryFile(file)) return (this.userCode ??= make());
    if (this.libraryCode?.file !== file) this.libraryCode = { file, probed: make(file) };
    return this.libraryCode.probed;
  }

  /** They grow, so that a near hit is found soon and a far one costs little more than one pass. */
  private *rangesBefore(tick: number): Generator<TickRange> {
    const { replay } = this.engine;
    for (let lastTick = tick - 1, length = FIRST_WINDOW_TICKS; lastTick >= replay.firstTick; length *= 2) {
      const firstTick = Math.max(replay.firstTick, lastTick - length + 1);
      yield { firstTick, lastTick };
      lastTick = firstTick - 1;
    }
  }
}
