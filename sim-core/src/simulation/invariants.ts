import type { Machine } from "./machine.ts";

/** The names of the invariants that the current state breaks. One that throws counts as broken. */
export function brokenInvariantsOf(machine: Machine): string[] {
  const holds = (invariant: (state: unknown) => boolean): boolean => {
    try {
      return machine.observe(() => invariant(machine.state));
    } catch {
      return false;
    }
  };
  return Object.entries(machine.simulation.invariants ?? {}).flatMap(([name, invariant]) =>
    holds(invariant) ? [] : name,
  );
}
