import type { Function as FunctionNode } from "acorn";
import { simple } from "acorn-walk";
import { encodeUtf8 } from "../bits/utf8.ts";
import { RetickError } from "../errors.ts";
import { ReplayEngine } from "../replay/engine/engine.ts";
import { reproduce } from "../replay/engine/reproduction.ts";
import type { Replay } from "../replay/index.ts";
import type { AmbientPhase } from "../simulation/ambient/portable.ts";
import type { SimulationBundle } from "../simulation/index.ts";
import type { AmbientHandler } from "../simulation/ambient/handler.ts";
import { Insertions } from "../instrument/insertions.ts";
import { parseBundle } from "../instrument/syntax.ts";
import type { AnalysisOptions } from "./options.ts";

/** In two parts, or build tools would take it for this file's own. */
const MAP_COMMENT = /* @__PURE__ */ ["//# sourceMapping", "URL=data:application/json;base64,"].join("");
const PAUSE_FLAG = "__retickPauses";
const PAUSE = `if(globalThis.${PAUSE_FLAG}){globalThis.${PAUSE_FLAG}=false;debugger}`;

/** A `debugger` in each function whose text is the step's; the first of them to run in the tick pauses. */
function withPause(bundle: SimulationBundle, stepText: string): SimulationBundle {
  const { code, sourceMap } = bundle;
  const insertions = new Insertions();
  // A bound step has no text in the bundle, and then any function will do.
  const isInBundle = code.includes(stepText);
  const pauseIn = ({ body, end }: FunctionNode): void => {
    if (isInBundle && !(code.endsWith(stepText, end) && end - stepText.length < body.start)) return;
    if (body.type === "BlockStatement") return insertions.add(body.body[0]?.start ?? body.start + 1, PAUSE);
    insertions.add(body.start, `((()=>{${PAUSE}})(),`);
    insertions.add(body.end, ")");
  };
  simple(parseBundle(code), { Function: pauseIn });
  const mapText = sourceMap && base64Of(encodeUtf8(sourceMap));
  const mapComment = mapText ? `\n${MAP_COMMENT}${mapText}\n` : "";
  return { ...bundle, code: insertions.applyTo(code) + mapComment };
}

const BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function base64Of(bytes: Uint8Array): string {
  const groups: string[] = [];
  for (let at = 0; at < bytes.length; at += 3) {
    const bits = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
    const digits = [18, 12, 6, 0].map((shift) => BASE64_DIGITS[(bits >> shift) & 63]).join("");
    groups.push(digits.slice(0, bytes.length - at + 1).padEnd(4, "="));
  }
  return groups.join("");
}

/**
 * Runs the step of one tick again, with a `debugger` statement at the start of the simulation's `step` and its
 * source map inline. Open the debugger first: without one, nothing pauses.
 */
export async function debugTick(replay: Replay, tick: number, options: AnalysisOptions = {}): Promise<void> {
  if (tick !== replay.failure?.tick) replay.assertTick(tick);
  if (tick === replay.firstTick) {
    throw new RetickError(
      "tick-range",
      `Tick ${tick} is the replay's first tick, so it has no step to pause in. Choose a later tick.`,
      { tick },
    );
  }
  const engine = new ReplayEngine(replay, { code: options.code });
  const code = await engine.code();
  if (!code.bundle)
    throw new RetickError("no-code", "Pausing in a step needs bundled code. Pass a bundle as `code`.");
  const { script, start } = await reproduce(engine, tick, options);
  const { simulation } = (await engine.start()).machine;
  const paused = withPause(code.bundle, Function.prototype.toString.call(simulation.step));
  const intercept = (handler: AmbientHandler, phase: AmbientPhase): AmbientHandler => {
    if (phase === tick) Reflect.set(globalThis, PAUSE_FLAG, true);
    return handler;
  };
  try {
    await engine.resultOf({ script, code: paused, from: start, to: tick, intercept, work: options });
  } finally {
    Reflect.deleteProperty(globalThis, PAUSE_FLAG);
  }
}
