import type { ShownState, StateStatus } from "../../state/shown-state.ts";
import type { Change, ChangeKind } from "../change.ts";

export interface DiffSide {
  /** The name of the run, such as its file's. */
  label: string;
  tick: number;
  status: StateStatus;
  state: ShownState;
}

export interface DiffReport {
  tick: number;
  firstDivergentTick: number | null;
  a: DiffSide;
  b: DiffSide;
  changes: readonly Change[];
  /** What the reader should know besides, such as that the runs have different lengths. */
  notices: readonly string[];
}

export const STATUS_MEANINGS: Readonly<Record<StateStatus, string>> = {
  recorded: "read from the file",
  verified: "re-simulated, and its hash equals the recorded one",
  mismatch: "re-simulated, and its hash is not the recorded one, so this is not the state that happened",
  unverified: "re-simulated, with no hash to compare",
};

/** So that a kind shows without colour. */
export const KIND_MARKS: Readonly<Record<ChangeKind, string>> = {
  changed: "~",
  added: "+",
  removed: "-",
  type: "!",
  order: "^",
  sharing: "&",
};

export function isDoubtful({ status }: DiffSide): boolean {
  return status === "mismatch" || status === "unverified";
}

/** Whether an export without changes must still say something. */
export function needsRemark({ a, b, notices }: DiffReport): boolean {
  return isDoubtful(a) || isDoubtful(b) || notices.length > 0;
}

/** All of a report but its changes and states, as JSON. */
export function headOf({ tick, firstDivergentTick, a, b, notices }: DiffReport): object {
  const sideOf = ({ label, tick, status }: DiffSide): object => ({ label, tick, status });
  return { tick, firstDivergentTick, a: sideOf(a), b: sideOf(b), notices };
}

export function summaryOf({ tick, firstDivergentTick, a, b, changes }: DiffReport): string {
  const count = changes.length === 1 ? "1 change" : `${changes.length || "No"} changes`;
  if (a.tick !== b.tick) return `${count} from tick ${a.tick} of A to tick ${b.tick} of B.`;
  if (firstDivergentTick === null) return `${count} at tick ${tick}.`;
  if (firstDivergentTick === tick) return `${count} at tick ${tick}, the first tick that differs.`;
  return `${count} at tick ${tick}. The first tick that differs is ${firstDivergentTick}.`;
}
