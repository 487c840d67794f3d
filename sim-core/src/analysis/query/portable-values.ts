import type { ReplayHeader } from "../../replay/index.ts";
import { PortableAmbient } from "../../simulation/ambient/portable.ts";
import { withHandler } from "../../simulation/ambient/realm.ts";
import { bundleRuntime } from "../../simulation/runtime.ts";

/** Runs a user's expression so that clocks and `Math` return the same in every host, and use up no recorded value. */
export function withPortableValues<Result>(
  { seed, tickRate }: ReplayHeader,
  tick: number,
  work: () => Result,
): Result {
  const scope = { runtime: bundleRuntime, policy: "portable" as const, locate: () => [], seed, tickRate };
  return withHandler(new PortableAmbient(scope, tick), work);
}
