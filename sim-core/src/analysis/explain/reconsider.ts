import type { WorkOptions } from "../../replay/index.ts";
import { suspectingChanges } from "./code-verdict.ts";
import type { Verdict } from "./explanation.ts";
import { consideringPowers } from "./power-verdict.ts";
import type { Side } from "./side.ts";
import { doubtingCode } from "./unreproduced.ts";

/** Weighs what else could keep a run from reproducing. `**` comes first, since it can be proven. */
export async function reconsider(
  verdict: Verdict,
  sides: readonly Side[],
  work: WorkOptions,
): Promise<Verdict> {
  const withPowers = await consideringPowers(verdict, sides, work);
  return suspectingChanges(doubtingCode(withPowers, sides), sides, work);
}
