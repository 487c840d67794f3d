import { adviceOn, counted, describeGap, pageAdviceOn } from "#internal";
import type { CostlyPath, Gap, ThrownError } from "retick";
import { stackLines } from "./source-text.ts";
import { oneLine } from "./terminal.ts";

const SIZE_UNITS = ["B", "kB", "MB", "GB"];

export function formatSize(byteCount: number): string {
  const unit = Math.min(SIZE_UNITS.length - 1, Math.floor((String(byteCount).length - 1) / 3));
  return `${(byteCount / 1000 ** unit).toFixed(unit === 0 ? 0 : 1)} ${SIZE_UNITS[unit]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(2))} s`;
  const whole = Math.round(seconds);
  const hours = whole >= 3600 ? `${Math.floor(whole / 3600)} h ` : "";
  return `${hours}${Math.floor(whole / 60) % 60} min ${whole % 60} s`;
}

/** A step's error, then its stack, a frame a line. */
export function describeFailure({ tick, name, message, stack }: ThrownError & { tick: number }): string {
  const lines = [`The step of tick ${tick} threw ${name}: ${message}`, ...stackLines(stack)];
  return [...lines, pageAdviceOn({ name, message, stack })].filter(Boolean).map(oneLine).join("\n");
}

/** Empty where the hash covers all that is shown. */
export function describeUnhashed(unhashed: readonly Gap[]): string {
  if (unhashed.length === 0) return "";
  const lines = ["Not hashed:", ...unhashed.map((gap) => `  ${describeGap(gap)}`)];
  return [...lines, ...adviceOn(unhashed)].join("\n");
}

/** Empty for a small state. `ignored` is what the simulation ignores already, where that is known. */
export function describeCosts(costly: readonly CostlyPath[], ignored: readonly string[] = []): string {
  if (costly.length === 0) return "";
  const rows = costly.map(({ path, share, objectCount, byteCount, isUnchanged, ignore }) => {
    const facts = [
      objectCount > 1 && counted(objectCount, "object"),
      byteCount >= 1000 && formatSize(byteCount),
      isUnchanged !== undefined && (isUnchanged ? "the same at the start and the end" : "changes"),
      ignore.length === 0 && "other paths refer to the same data, so ignoring it saves little",
    ].filter(Boolean);
    return `  ${`${Math.round(share * 100)}%`.padStart(4)}  ${path}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}`;
  });
  const added = costly.flatMap(({ ignore }) => ignore);
  const paths = [...new Set([...ignored, ...added])].map((path) => JSON.stringify(path));
  const advice = [
    "To stop hashing them, add this to the simulation. First remove any path where a desync could start:",
    `  ignore: [${paths.join(", ")}],`,
  ];
  return ["Costliest to hash:", ...rows, ...(added.length > 0 ? advice : [])].map(oneLine).join("\n");
}
