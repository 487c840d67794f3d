import { simple } from "acorn-walk";
import { Insertions } from "../../instrument/insertions.ts";
import { rewrittenCode } from "../../instrument/rewritten-code.ts";
import { parseBundle } from "../../instrument/syntax.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { type AmbientPhase, describePhase } from "../../simulation/ambient/portable.ts";
import { realm } from "../../simulation/ambient/realm.ts";
import type { SimulationBundle } from "../../simulation/index.ts";
import type { AmbientHandler } from "../../simulation/ambient/handler.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import { sourceLineOf } from "../source-line.ts";
import { tickOf } from "./ambient.ts";
import { type CallSite, CallWatch } from "./call-watch.ts";
import type { Observation } from "./finding.ts";
import type { FirstRun } from "./first-run.ts";
import { withPatches } from "./patch.ts";

type AsyncSite = Pick<CallSite, "name" | "phase" | "stack">;

export const ASYNC_REMEDY =
  "A step must be synchronous. Load resources in `setup`, count ticks instead of using timers, and pass the result of " +
  "async work in as the input of a later tick.";

/** The first `await` that a step or a synchronous `init` reaches. No built-in is called for one, so it takes a probe. */
export async function findAwait(
  { bundle, replay, engine }: FirstRun,
  watch: CallWatch,
  work: WorkOptions,
): Promise<AsyncSite | undefined> {
  // Only spares the parsing: code without that word cannot await.
  if (!bundle.code.includes("await")) return undefined;
  const insertions = new Insertions();
  simple(parseBundle(bundle.code), {
    AwaitExpression: ({ argument }) => insertions.wrap(argument, ` retickAwait(${argument.start},(`, "))"),
  });
  let running: { handler: AmbientHandler; phase: AmbientPhase } | undefined;
  let found: AsyncSite | undefined;
  const intercept = (handler: AmbientHandler, phase: AmbientPhase): AmbientHandler =>
    (running = { handler, phase }).handler;
  const retickAwait = (offset: number, value: unknown): unknown => {
    const phase = realm().handler === running?.handler ? running?.phase : undefined;
    const frame = frameAtOffset(bundle, offset);
    if (frame && typeof phase === "number" && !watch.isInAsyncInit(phase))
      found ??= { name: "an `await`", phase, stack: [frame] };
    return value;
  };
  const code = rewrittenCode(bundle, insertions, { retickAwait });
  const options = { code, to: replay.lastTick + 1, intercept, onTick: () => found !== undefined, work };
  await withPatches(new CallWatch().patches(), () => engine.resultOf(options));
  return found;
}

export function asyncObservation({ name, phase, stack }: AsyncSite, bundle: SimulationBundle): Observation {
  return {
    kind: "async",
    tick: tickOf(phase),
    ...sourceLineOf(stack, bundle),
    message: `The simulation starts async work ${describePhase(phase)}, with ${name}. That work can finish at a different tick on each peer.`,
    remedy: ASYNC_REMEDY,
  };
}
