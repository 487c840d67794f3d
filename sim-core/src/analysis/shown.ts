import { decodeInert } from "../simulation/index.ts";
import type { Machine } from "../simulation/machine.ts";
import { ABSENT, describeValue } from "../state/index.ts";

/** The data that paths are read from. It is the live state itself wherever that reads the same. */
export function readableData(machine: Machine): unknown {
  const data = machine.shownData();
  return hasSavedClasses(machine) ? decodeInert(machine.codec.encode(data)) : data;
}

export function hasSavedClasses({ simulation }: Machine): boolean {
  return Object.values(simulation.classes ?? {}).some((entry) => typeof entry !== "function");
}

export function textOf(value: unknown): string {
  return value === ABSENT ? "absent" : describeValue(value).preview;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
