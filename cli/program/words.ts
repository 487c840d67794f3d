import { adviceOn, describeGap } from "#internal";
import type { Gap, ThrownError } from "retick";
import { stackLines } from "./source-text.ts";
import { oneLine } from "./terminal.ts";

const SIZE_UNITS = ["B", "kB", "MB", "GB"];

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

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
  return [`The step of tick ${tick} threw ${name}: ${message}`, ...stackLines(stack)].map(oneLine).join("\n");
}

/** Empty where the hash covers all that is shown. */
export function describeUnhashed(unhashed: readonly Gap[]): string {
  if (unhashed.length === 0) return "";
  const lines = ["Not hashed:", ...unhashed.map((gap) => `  ${describeGap(gap)}`)];
  return [...lines, ...adviceOn(unhashed)].join("\n");
}
