import { withHandler } from "../../simulation/ambient/realm.ts";
import { messageOf } from "../../errors.ts";

interface Host {
  performance?: { now(): number };
  process?: { versions?: Record<string, string | undefined> };
  navigator?: { userAgent?: string };
  setTimeout?(callback: () => void, delayMs: number): unknown;
  clearTimeout?(timer: unknown): void;
}

const host = globalThis as Host;
const readClock = (): number => host.performance?.now() ?? Date.now();

/** The real clock, also while a simulation's `setup` is being watched. */
export function realTimeMs(): number {
  return withHandler(undefined, readClock);
}

/** Calls back later, where the host has timers. Returns a function that cancels. */
export function later(callback: () => void, delayMs: number, keepsProcessAlive = false): () => void {
  if (!host.setTimeout || !host.clearTimeout) return () => undefined;
  const timer = host.setTimeout(callback, delayMs);
  // A timer of GNOME's engine has an `unref` too, which frees it.
  const handle = timer as { hasRef?(): boolean; unref(): void } | undefined;
  if (!keepsProcessAlive && handle?.hasRef?.()) handle.unref();
  return () => host.clearTimeout?.(timer);
}

// No engine gives its name, but each words its errors in its own way.
const ENGINE_WORDINGS: [RegExp, string][] = [
  [/^Cannot read propert/, "V8"],
  [/is not an object/, "JavaScriptCore"],
  [/^cannot read property/, "QuickJS"],
  [/can't access property|is null|has no properties/, "SpiderMonkey"],
];

function engineName(): string {
  let wording = "";
  try {
    wording = (JSON.parse("null") as { field: string }).field;
  } catch (error) {
    wording += messageOf(error);
  }
  return ENGINE_WORDINGS.find(([pattern]) => pattern.test(wording))?.[1] ?? "unknown engine";
}

function hostName(): string | undefined {
  const versions = host.process?.versions ?? {};
  const runtime = ["Electron", "Bun", "Deno", "Node"].find((name) => versions[name.toLowerCase()]);
  if (runtime) return `${runtime} ${versions[runtime.toLowerCase()]}`;
  const agent = host.navigator?.userAgent ?? "";
  for (const token of ["Electron", "Firefox", "Chrome", "Version"]) {
    const version = new RegExp(`${token}/([\\d.]+)`).exec(agent)?.[1];
    if (version) return `${token === "Version" ? "Safari" : token} ${version}`;
  }
  return undefined;
}

/** Such as `V8 (Node 20.20.2)`. */
export function describeEngine(): string {
  const name = hostName();
  return name ? `${engineName()} (${name})` : engineName();
}
