import type { Code } from "../../simulation/code-source.ts";
import type { Replay } from "../reading/replay.ts";
import { ReplayEngine } from "./engine.ts";

const kept = /* @__PURE__ */ new WeakMap<Replay, ReplayEngine>();

/** For a host that asks one question after another: each then finds the checkpoints of those before, at their cost in memory. */
export function keepEngineOf(replay: Replay): void {
  kept.set(replay, new ReplayEngine(replay, { goesBack: true }));
}

/** The engine on which an analysis runs. */
export function engineFor(replay: Replay, code: Code | undefined): ReplayEngine {
  return (code ? undefined : kept.get(replay)) ?? new ReplayEngine(replay, { code });
}
