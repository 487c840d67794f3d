import { setImmediate } from "node:timers/promises";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const cleanUps = new Set<() => void>();

function cleanUpAll(): void {
  for (const cleanUp of cleanUps) cleanUp();
}

function stopListening(): void {
  for (const signal of ENDING_SIGNALS) process.off(signal, endBy);
  process.off("exit", cleanUpAll);
}

/** For a server, which ends normally on Ctrl+C. */
export function untilInterrupted(): Promise<unknown> {
  return new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
}

/** Raises the signal again, so that a shell knows that the command was interrupted. */
function endBy(signal: NodeJS.Signals): void {
  try {
    cleanUpAll();
  } finally {
    stopListening();
    process.kill(process.pid, signal);
  }
}

/**
 * Until the returned function is called, `cleanUp` runs before the process ends, by a signal too. A signal then
 * waits for the event loop, so this thread must not run a simulation meanwhile: Ctrl+C could not stop it.
 */
export function cleanUpOnEnding(cleanUp: () => void = () => undefined): () => Promise<void> {
  if (cleanUps.size === 0) {
    for (const signal of ENDING_SIGNALS) process.on(signal, endBy);
    process.on("exit", cleanUpAll);
  }
  cleanUps.add(cleanUp);
  return async () => {
    // Two turns hold a whole poll of the event loop, which delivers a signal that is waiting.
    await setImmediate();
    await setImmediate();
    cleanUps.delete(cleanUp);
    if (cleanUps.size === 0) stopListening();
  };
}
