import { equalBytes } from "../../bits/equal-bytes.ts";
import type { RunOptions } from "../../replay/engine/engine.ts";
import type { AmbientPhase } from "../../simulation/ambient/portable.ts";
import type { StackFrame } from "../../simulation/index.ts";
import type { AmbientHandler, AmbientValue } from "../../simulation/ambient/handler.ts";
import { ambientStack } from "../call-stack.ts";
import { type Experiment, findTurningPoint } from "./experiment.ts";
import type { Factor } from "./factors.ts";

export interface AmbientCall {
  phase: AmbientPhase;
  /** Its number among the calls of that phase. */
  index: number;
  name: string;
  /** Only of a `Math` function. */
  args?: number[];
}

export interface GuiltyCall extends AmbientCall {
  ownValue: AmbientValue;
  otherValue: AmbientValue;
  stack: StackFrame[];
}

/** An `intercept` that shows each call with the answer that it would get, and may give another. */
export function answering(
  answer: (call: AmbientCall, value: AmbientValue) => AmbientValue,
): RunOptions["intercept"] {
  return (handler, phase): AmbientHandler => {
    let index = 0;
    return {
      math: (name, args) =>
        answer({ phase, index: index++, name: `Math.${name}`, args }, handler.math(name, args)) as number,
      read: (request) => answer({ phase, index: index++, name: request.name }, handler.read(request)),
    };
  };
}

function isSameValue(a: AmbientValue, b: AmbientValue): boolean {
  return typeof a === "object" && typeof b === "object" ? equalBytes(a, b) : Object.is(a, b);
}

/**
 * The call whose result changes the field at `path`, or else the whole state. The run is given the other's results
 * up to some call and its own after it; a search finds the call at which that makes it come out otherwise.
 */
export async function findGuiltyCall(
  experiment: Experiment,
  factors: readonly Factor[],
  path?: string,
): Promise<GuiltyCall | undefined> {
  const othersValues = new Map<AmbientPhase, AmbientValue[]>();
  const log = answering(({ phase, index }, value) => {
    if (index === 0) othersValues.set(phase, []);
    othersValues.get(phase)!.push(value);
    return value;
  });
  await experiment.run(experiment.taking(factors), log);

  const own = experiment.own.reproduction;
  const unchanged = await experiment.run(own, undefined, path);
  const runSwapping = async (
    swapLimit: number,
  ): Promise<{ isChanged: boolean; swapCount: number; last?: GuiltyCall }> => {
    let swapCount = 0;
    let last: GuiltyCall | undefined;
    const swap = answering((call, ownValue) => {
      const otherValue = othersValues.get(call.phase)?.[call.index];
      if (swapCount === swapLimit || otherValue === undefined || isSameValue(ownValue, otherValue))
        return ownValue;
      if (++swapCount === swapLimit)
        last = { ...call, ownValue, otherValue, stack: own.code.locate(ambientStack()) };
      return otherValue;
    });
    return { isChanged: (await experiment.run(own, swap, path)) !== unchanged, swapCount, last };
  };

  const all = await runSwapping(Infinity);
  if (!all.isChanged || all.swapCount === 0)
    return path === undefined ? undefined : findGuiltyCall(experiment, factors);
  const count = await findTurningPoint(all.swapCount, async (limit) => (await runSwapping(limit)).isChanged);
  return (await runSwapping(count)).last;
}
