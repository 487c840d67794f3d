import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import { isLibraryFrame } from "../source-line.ts";
import { parseBundle } from "../../instrument/syntax.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import { listMentions } from "./mentions.ts";
import { traceTick } from "./trace-tick.ts";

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
  const trace = await traceTick(reproduction, work);
  if (!trace) return [];
  const { sites } = trace.traced.tracer.probes;
  const ran = new Set(sites.flatMap(({ id, fn }) => (trace.recording.hasRun[id] ? fn.entry.start : [])));
  const own = new Map<object, OuterVariable>();
  const ofLibraries = new Map<object, OuterVariable>();
  for (const { variable, offset, owner } of listMentions(parseBundle(bundle.code))) {
    const { name, closure, changedIn } = variable;
    const isMadeInTick = closure !== undefined && ran.has(closure.start);
    const source = ran.has(owner.start) && !isMadeInTick ? frameAtOffset(bundle, offset) : undefined;
    if (!source) continue;
    const found = isLibraryFrame(source) ? ofLibraries : own;
    const counts = found === own || [...changedIn].some((start) => ran.has(start));
    if (counts && !found.has(variable)) found.set(variable, { name, source });
  }
  return [...own.values(), ...ofLibraries.values()];
}
