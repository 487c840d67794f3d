import type { Code } from "../../simulation/code-source.ts";
import type { Replay } from "../reading/replay.ts";
import { ReplayEngine } from "./engine.ts";

const kept = /* @__PURE__ */ new WeakMap<Replay, ReplayEngine>();

/** Makes later analyses of this replay share one engine, so that they reuse its checkpoints. That costs memory. */
export function keepEngineOf(replay: Replay): void {
  kept.set(replay, new ReplayEngine(replay, { goesBack: true }));
}

/** The engine on which an analysis runs. */
export function engineFor(replay: Replay, code: Code | undefined): ReplayEngine {
  return (code ? undefined : kept.get(replay)) ?? new ReplayEngine(replay, { code });
}
