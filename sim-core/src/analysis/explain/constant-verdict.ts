import { scriptOf } from "../../replay/engine/script.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { type ConstantEffect, tryConstants } from "../constants/try-constants.ts";
import type { Verdict } from "./explanation.ts";
import { CONSTANT_REMEDY } from "./remedies.ts";
import type { Divergence, Reproduced, Side } from "./side.ts";
import { listed } from "./wording.ts";

const MAX_PATHS_NAMED = 3;

export function describeConstants({ paths }: ConstantEffect): string {
  const moreCount = paths.length - MAX_PATHS_NAMED;
  const places = listed([
    ...paths.slice(0, MAX_PATHS_NAMED),
    ...(moreCount > 0 ? [`${moreCount} more`] : []),
  ]);
  return (
    `The state refers to constants of a module or of ctx.config (${places}), and a restore puts copies in their ` +
    "place. With the constants put back after a restore, the difference is gone."
  );
}

interface Restores {
  rollbackTicks: number[];
  /** Tells of the last one; absent where neither the run nor its replay has had any. */
  sentence?: string;
}

export async function restoresBefore({ replay, name }: Side, tick: number): Promise<Restores> {
  const { firstTick, header } = replay;
  const rollbackTicks: number[] = [];
  let last = header.startsWithInit ? undefined : `starts in mid-game, at tick ${firstTick}`;
  for await (const records of scriptOf(replay).records(firstTick, tick)) {
    for (const record of records) {
      if (record.write)
        last = `has a write from outside before tick ${record.tick}, which replay applies by a restore`;
      if (record.tick === tick || !record.marks.some(({ kind }) => kind === "rollback")) continue;
      rollbackTicks.push(record.tick);
      last = `had rolled back to tick ${record.tick}`;
    }
  }
  return { rollbackTicks, sentence: last && `${name} ${last}.` };
}

async function tryOn(
  { reproduction }: Side,
  restoreTicks: readonly number[],
  work: WorkOptions,
): Promise<ConstantEffect | undefined> {
  return reproduction && tryConstants(reproduction.engine, restoreTicks, reproduction.tick, work);
}

function verdictOf(run: Verdict["run"], restores: readonly Restores[], effect: ConstantEffect): Verdict {
  const sentences = [describeConstants(effect), ...restores.flatMap(({ sentence }) => sentence ?? [])];
  return { cause: "hidden-state", run, sentences, remedy: CONSTANT_REMEDY };
}

/** Whether two runs diverge only because restores have copied constants in one of them, or at other ticks in each. */
export async function pairConstantVerdict(
  { sides, tick }: Divergence,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  const restores = [await restoresBefore(sides[0], tick), await restoresBefore(sides[1], tick)];
  const effects: (ConstantEffect | undefined)[] = [];
  for (const [index, side] of sides.entries()) {
    const { sentence, rollbackTicks } = restores[index];
    const effect = sentence ? await tryOn(side, rollbackTicks, work) : undefined;
    effects.push(effect?.copied === side.result ? effect : undefined);
  }
  const [keptOfA, keptOfB] = sides.map(({ result }, index) => effects[index]?.kept ?? result);
  const effect = effects[0] ?? effects[1];
  if (effect && keptOfA === keptOfB)
    return verdictOf(effects[0] && effects[1] ? "both" : effects[0] ? "a" : "b", restores, effect);

  // A file may not show which objects were constants, or which state a rollback restored. The other run can.
  for (const [index, restored] of sides.entries()) {
    const whole = sides[1 - index];
    const found = restores[index].sentence ? await tryOn(whole, [tick - 1], work) : undefined;
    if (found && found.kept === whole.result && found.copied === restored.result)
      return verdictOf(restored.label, [restores[index]], found);
  }
  return undefined;
}

/** Whether a run diverges from its own replay because only one of the two has copies of constants. */
export async function unreproducedConstantVerdict(
  side: Reproduced,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  const { tick } = side.reproduction;
  const restores = await restoresBefore(side, tick);
  const effect = restores.sentence ? await tryOn(side, [tick - 1], work) : undefined;
  if (!effect) return undefined;
  const { plain, copied, kept } = effect;
  const isShown = side.result === kept || (side.result === copied && plain === kept);
  return isShown ? verdictOf(side.label, [restores], effect) : undefined;
}
