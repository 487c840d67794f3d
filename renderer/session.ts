import { useSyncExternalStore } from "react";
import { host } from "./host/index.ts";
import { decodeImage } from "./link/decode-image.ts";
import { WorkerLink } from "./link/worker-link.ts";
import type { ShownRun } from "./model/runs.ts";
import { Session } from "./model/session.ts";
import { paintStill } from "./panels/scene/paint-still.ts";

/** This window's session, on the real host and real workers. */
export const session = new Session({
  host,
  startWorker: (sources, options) => new WorkerLink(sources, options),
  requestFrame(callback) {
    const request = requestAnimationFrame(callback);
    return () => cancelAnimationFrame(request);
  },
  decodeImage,
  paintStill,
  coreCount: navigator.hardwareConcurrency,
  systemTheme: matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark",
});

interface Readable<State> {
  readonly state: State;
  subscribe(listener: () => void): () => void;
}

/** Reads a part of the session, and renders again when the value changes. `select` must not make a new object. */
export function usePart<State, Value = State>(
  part: Readable<State>,
  select?: (state: State) => Value,
): Value {
  return useSyncExternalStore(part.subscribe, () =>
    select ? select(part.state) : (part.state as unknown as Value),
  );
}

export const useShownRuns = (): ShownRun[] => usePart(session.runs, (state) => state.shown);

export function useActiveRun(): ShownRun {
  const runIndex = usePart(session.selection, (state) => state.runIndex);
  return usePart(session.runs, ({ shown }) => shown[runIndex] ?? shown[0]);
}
