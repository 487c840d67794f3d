import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import { isLibraryFrame } from "../source-line.ts";
import { parseBundle } from "./instrument.ts";
import { listMentions } from "./mentions.ts";
import type { Activation } from "./site.ts";
import { traceTick } from "./trace-tick.ts";
import { tracedCodeOf } from "./traced-code.ts";

/** A global, or a variable of a module or a closure that some function changes. No snapshot holds these. */
export interface OuterVariable {
  name: string;
  source: StackFrame;
}

/**
 * The outer variables that the functions which run in a tick mention: where to look for hidden state. A library's
 * come last, and only those that a function of this tick changes.
 */
export async function findOuterVariables(
  reproduction: Reproduction,
  work: WorkOptions,
): Promise<OuterVariable[]> {
  const { bundle } = reproduction.code;
  if (!bundle) return [];
  const code = tracedCodeOf(bundle, "variables");
  const ran = new Set<number | undefined>();
  const finished = ({ site }: Activation): void => void ran.add(site.scope.start);
  if (!(await traceTick(reproduction, code, () => ({ finished }), work))) return [];
  const own = new Map<object, OuterVariable>();
  const ofLibraries = new Map<object, OuterVariable>();
  for (const { variable, offset, owner } of listMentions(parseBundle(bundle.code))) {
    const { name, closure, changedIn } = variable;
    const isMadeInTick = closure !== undefined && ran.has(closure.start);
    const source = ran.has(owner.start) && !isMadeInTick ? code.frameAt(offset) : undefined;
    if (!source) continue;
    const found = isLibraryFrame(source) ? ofLibraries : own;
    const counts = found === own || [...changedIn].some((start) => ran.has(start));
    if (counts && !found.has(variable)) found.set(variable, { name, source });
  }
  return [...own.values(), ...ofLibraries.values()];
}
