import { nowMs } from "./serve.ts";

const PULSE_MS = 100;
/** Far more than a batch of ticks. Beyond it, the simulation is calling its own `step` in a loop. */
const MAX_STEPS_WITHOUT_AWAIT = 4096;

// Taken before any simulation has replaced it.
const afterThisStretch = queueMicrotask.bind(globalThis);

/** Gives the function to call at each step. It passes a few of those calls a second on to `beat`. */
export function pulse(beat: () => void, clockMs = nowMs): () => void {
  let dueMs = 0;
  let stepCount = 0;
  return () => {
    if (stepCount++ === 0) afterThisStretch(() => (stepCount = 0));
    if (stepCount > MAX_STEPS_WITHOUT_AWAIT || clockMs() < dueMs) return;
    dueMs = clockMs() + PULSE_MS;
    beat();
  };
}

/** A getter, since a wrapper would hide the step's text from "Debug this tick". */
function watched(simulation: unknown, onStep: () => void): unknown {
  if (typeof simulation !== "object" || simulation === null) return simulation;
  let { step } = simulation as { step?: unknown };
  const property = { get: () => (onStep(), step), set: (next: unknown) => (step = next), enumerable: true };
  const isFrozen = !Reflect.defineProperty(simulation, "step", property);
  return isFrozen ? Object.create(simulation, { step: property }) : simulation;
}

/**
 * An `evaluate` for `configureHost` whose simulations call `onStep` as each step begins. Long work reports its
 * progress once a batch of ticks, which is too seldom to tell slow steps from an endless one.
 */
export function evaluatorWith(onStep: () => void): (code: string, url: string) => unknown {
  return (code, url) => {
    const runModules: unknown = (0, eval)(`${code}\n//# sourceURL=${url}`);
    if (typeof runModules !== "function") return runModules;
    return (host: { provide(simulation: unknown): void }): unknown =>
      runModules({ ...host, provide: (simulation: unknown) => host.provide(watched(simulation, onStep)) });
  };
}
