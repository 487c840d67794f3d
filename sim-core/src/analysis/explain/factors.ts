import { equalBytes } from "../../bits/equal-bytes.ts";
import { recordsOf, type Script } from "../../replay/engine/script.ts";
import type { TickRecord } from "../../replay/index.ts";
import type { CodeSource, TickAmbient } from "../../simulation/index.ts";
import { encodeInert } from "../../simulation/snapshot.ts";

/** All that a run is given. Where several are needed to explain a difference, the earliest here is named. */
const FACTORS = ["seed", "config", "assets", "code", "input", "write", "reads", "math"] as const;
export type Factor = (typeof FACTORS)[number];

export interface Given {
  script: Script;
  code: CodeSource;
}

export const isSameData = (a: unknown, b: unknown): boolean => equalBytes(encodeInert(a), encodeInert(b));

/** The first run, with some of its factors taken from the second wherever that has them. */
export function mix(own: Given, other: Given, taken: readonly Factor[]): Given {
  const takes = (factor: Factor): boolean => taken.includes(factor);
  const sourceOf = (factor: Factor): Script => (takes(factor) ? other : own).script;
  const mixAmbient = (mine?: TickAmbient, theirs?: TickAmbient): TickAmbient => ({
    math: (takes("math") ? theirs : mine)?.math ?? [],
    reads: (takes("reads") ? theirs : mine)?.reads ?? [],
  });
  const mixRecord = (mine: TickRecord, theirs: TickRecord = mine): TickRecord => ({
    ...mine,
    input: (takes("input") ? theirs : mine).input,
    write: (takes("write") ? theirs : mine).write,
    ambient: mixAmbient(mine.ambient, theirs.ambient),
  });
  const otherFirstTick = other.script.header.firstTick;
  const script: Script = {
    header: {
      ...own.script.header,
      seed: sourceOf("seed").header.seed,
      config: sourceOf("config").header.config,
      loadingCaptured: sourceOf("math").header.loadingCaptured,
    },
    assets: () => sourceOf("assets").assets(),
    wasSavedAt: own.script.wasSavedAt,
    recordedState: (tick) => own.script.recordedState(tick),
    async setupAmbient() {
      const [mine, theirs] = [await own.script.setupAmbient(), await other.script.setupAmbient()];
      return {
        loading: mixAmbient(mine.loading, theirs.loading),
        setup: mixAmbient(mine.setup, theirs.setup),
      };
    },
    async record(tick) {
      const theirs = tick >= otherFirstTick ? await other.script.record(tick) : undefined;
      return mixRecord(await own.script.record(tick), theirs);
    },
    async *records(firstTick, lastTick) {
      for await (const batch of own.script.records(firstTick, lastTick)) {
        const from = Math.max(batch[0].tick, otherFirstTick + 1);
        const theirs = await recordsOf(other.script, from, batch.at(-1)!.tick);
        yield batch.map((record) => mixRecord(record, theirs[record.tick - from]));
      }
    },
  };
  return { script, code: (takes("code") ? other : own).code };
}

/** Calls back with both runs' records of each tick of a range, until it gives `true`. */
export async function forEachRecordPair(
  [a, b]: readonly [Script, Script],
  firstTick: number,
  lastTick: number,
  visit: (ofA: TickRecord, ofB: TickRecord) => boolean | void,
): Promise<void> {
  const from = Math.max(firstTick, a.header.firstTick + 1, b.header.firstTick + 1);
  for await (const batch of a.records(from, lastTick)) {
    const others = await recordsOf(b, batch[0].tick, batch.at(-1)!.tick);
    if (others.some((other, index) => visit(batch[index], other))) return;
  }
}

/** The factors that may differ between two runs, in a re-simulation of these ticks. */
export async function differingFactors(
  a: Given,
  b: Given,
  firstTick: number,
  lastTick: number,
  hasOtherAssets: boolean,
): Promise<Factor[]> {
  const found = new Set<Factor>();
  const noteAmbient = (ambient: TickAmbient | undefined): void => {
    if (ambient?.reads.length) found.add("reads");
    if (ambient?.math.length) found.add("math");
  };
  if (!isSameData(a.script.header.seed, b.script.header.seed)) found.add("seed");
  if (!isSameData(a.script.header.config, b.script.header.config)) found.add("config");
  if (hasOtherAssets) found.add("assets");
  if (a.code.bundle?.code !== b.code.bundle?.code) found.add("code");
  for (const { script } of [a, b]) {
    const { loading, setup } = await script.setupAmbient();
    [loading, setup, (await script.record(script.header.firstTick)).ambient].forEach(noteAmbient);
  }
  await forEachRecordPair([a.script, b.script], firstTick, lastTick, (ofA, ofB) => {
    if (!found.has("input") && !equalBytes(ofA.input, ofB.input)) found.add("input");
    if (ofA.write ?? ofB.write) found.add("write");
    noteAmbient(ofA.ambient);
    noteAmbient(ofB.ambient);
  });
  return FACTORS.filter((factor) => found.has(factor));
}
