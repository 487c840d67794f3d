import { CallSites } from "../instrument/call-sites.ts";
import { ambientCallStack } from "../simulation/ambient/realm.ts";
import { bundleEvaluation, evaluateScript } from "../simulation/host.ts";
import { parseStack } from "../simulation/stack.ts";

/** Enough to reach the user's line from deep inside a library. V8's default is 10. */
const FRAME_COUNT = 48;

const PROBE_URL = "retick-positions.js";

/** Set while an analysis runs in an engine that gives no positions. */
let noted: { sites: CallSites; userCount: number } | undefined;

/** Makes the stacks below tell call sites during `work`, whatever the engine. */
export async function withCallSites<Result>(work: () => Promise<Result>): Promise<Result> {
  const stack = String(evaluateScript("new Error().stack", PROBE_URL));
  if (parseStack(stack).some(({ file }) => file.endsWith(PROBE_URL))) return work();
  const { sites } = (noted ??= { sites: new CallSites(), userCount: 0 });
  bundleEvaluation.evaluate ??= (code, url) =>
    (evaluateScript(sites.rewrite(code, url), url) as (sites: CallSites) => unknown)(sites);
  noted.userCount++;
  try {
    return await work();
  } finally {
    if (--noted.userCount === 0) noted = bundleEvaluation.evaluate = undefined;
  }
}

function withLongStacks(capture: () => string): string {
  if (noted) return noted.sites.stack();
  const engine = Error as { stackTraceLimit?: number };
  const limit = engine.stackTraceLimit;
  if (limit === undefined) return capture();
  engine.stackTraceLimit = FRAME_COUNT;
  const stack = capture();
  engine.stackTraceLimit = limit;
  return stack;
}

export const currentStack = (): string => withLongStacks(() => new Error().stack ?? "");

/** Inside an ambient handler: the stack of the call that is being answered. */
export const ambientStack = (): string => withLongStacks(ambientCallStack);
