// Uses nothing of Node, so that a workload can take it to another engine.

/** One line of the report. Figures are text with their units. */
export interface Row {
  work: string;
  ours: string;
  /** The peer's name and figure, from the same run. */
  peer: string;
  target: string;
  /** Left out where there is no target. */
  met?: boolean;
}

export interface MeasureOptions {
  /** For each task, warm-up included. */
  budgetMs?: number;
  /** Taken even past the budget. */
  minSamples?: number;
}

/** Long enough for the clock, and short enough that some samples escape a busy machine's interruptions. */
const SAMPLE_MS = 1;

/** Results go here, so that no engine can drop the work as unused. */
export const sink: { value: unknown } = { value: undefined };

function timeCalls(task: () => unknown, calls: number): number {
  const start = performance.now();
  for (let call = 0; call < calls; call++) sink.value = task();
  return performance.now() - start;
}

/**
 * The milliseconds that one call of each task takes, by name. The tasks take turns, so that they meet the same
 * machine, and each figure is the best of many short samples, since noise only ever adds time.
 */
export function measureAll<Name extends string>(
  tasks: Record<Name, () => unknown>,
  { budgetMs = 300, minSamples = 5 }: MeasureOptions = {},
): Record<Name, number> {
  const runs = Object.entries<() => unknown>(tasks).map(([name, task]) => ({
    name,
    task,
    calls: 1,
    bestMs: Infinity,
  }));
  const end = performance.now() + budgetMs * runs.length;
  for (let sample = 0; sample < minSamples || performance.now() < end; sample++) {
    for (const run of runs) {
      let elapsedMs = timeCalls(run.task, run.calls);
      while (elapsedMs < SAMPLE_MS / 2) elapsedMs = timeCalls(run.task, (run.calls *= 2));
      run.bestMs = Math.min(run.bestMs, elapsedMs / run.calls);
    }
  }
  return Object.fromEntries(runs.map(({ name, bestMs }) => [name, bestMs])) as Record<Name, number>;
}

/** The milliseconds that one call takes. */
export function measure(task: () => unknown, options?: MeasureOptions): number {
  return measureAll({ task }, options).task;
}

/** The milliseconds of the best of a few runs, for work that is asynchronous or long. */
export async function measureAsync(task: () => unknown, samples = 3): Promise<number> {
  let bestMs = Infinity;
  for (let sample = 0; sample < samples; sample++) {
    const start = performance.now();
    sink.value = await task();
    bestMs = Math.min(bestMs, performance.now() - start);
  }
  return bestMs;
}

function inUnits(value: number, units: string[]): string {
  const [unit, ...larger] = units;
  if (Math.abs(value) >= 999.5 && larger.length > 0) return inUnits(value / 1000, larger);
  return `${Number(value.toPrecision(3))} ${unit}`;
}

export function formatMs(milliseconds: number): string {
  return inUnits(milliseconds * 1e6, ["ns", "µs", "ms", "s"]);
}

export function formatBytes(bytes: number): string {
  return inUnits(bytes, ["B", "kB", "MB", "GB"]);
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;
}
