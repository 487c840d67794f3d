import type { Seed } from "../../primitives/index.ts";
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
  seed: Seed;
  message: string;
  remedy: string;
  /** A replay that shows it. Absent only where no first state could be recorded. */
  replay?: Uint8Array;
  /** For a finding that is a difference: the run that `replay` differs from. */
  reference?: Uint8Array;
}

/** What one check knows of a finding. Without `replay`, the first run shows it. */
export type Observation = Omit<Finding, "seed" | "paths" | "stack"> &
  Partial<Pick<Finding, "paths" | "stack">>;

/** Findings with the same key are one fault. */
export function keyOf({ kind, source, message }: Observation): string {
  if (kind === "invariant") return message.replace(/ at tick \d+/, "");
  const isCall = kind === "ambient" || kind === "engine-math" || kind === "comparator" || kind === "async";
  return isCall && source ? `${kind} ${source.file}:${source.line}` : kind;
}
