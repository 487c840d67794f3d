import type { Seed } from "../../primitives/index.ts";
import { type Culprit, culpritAt, type CulpritRole } from "../culprit.ts";
import type { SourceLine } from "../source-line.ts";

export type FindingKind =
  | "rerun"
  | "restore"
  | "side-effect"
  | "ambient"
  | "engine-math"
  | "comparator"
  | "unsupported-state"
  | "async"
  | "invariant";

export interface Finding extends SourceLine {
  kind: FindingKind;
  /** The first tick at which it shows; 0 also for loading and `setup`. */
  tick: number;
  /** The fields that it affects, where that was seen. */
  paths: string[];
  /** The lines at fault, likeliest first. */
  culprits: Culprit[];
  /** The paths of state outside the hash that the difference came from. */
  hidden: string[];
  seed: Seed;
  message: string;
  remedy: string;
  /** A replay that shows it. Absent only where no first state could be recorded. */
  replay?: Uint8Array;
  /** For a finding that is a difference: the run that `replay` differs from. */
  reference?: Uint8Array;
}

/** What one check knows of a finding. Without `replay`, the first run shows it. */
export type Observation = Omit<Finding, "seed" | "paths" | "stack" | "culprits" | "hidden"> &
  Partial<Pick<Finding, "paths" | "stack" | "culprits" | "hidden">>;

const CALL_KINDS: readonly FindingKind[] = ["ambient", "engine-math", "comparator", "async"];

/** An observation that names no culprits has its source line as the one. A call is at fault itself; a write may be a symptom. */
export function culpritsOf(observation: Observation): Culprit[] {
  const proven = CALL_KINDS.includes(observation.kind);
  const role: CulpritRole = proven ? "call" : "write";
  const reason = proven ? "It makes the call." : `It wrote ${observation.paths?.[0] ?? "to the state"}.`;
  return observation.culprits ?? culpritAt(observation, { role, proven, reason });
}

/** Findings with the same key are one fault. */
export function keyOf({ kind, source, message }: Observation): string {
  if (kind === "invariant") return message.replace(/ at tick \d+/, "");
  return CALL_KINDS.includes(kind) && source ? `${kind} ${source.file}:${source.line}` : kind;
}
