import type { ShownState, StateStatus } from "../../state/shown-state.ts";
import type { Change, ChangeKind, DiffOptions } from "../change.ts";

export interface DiffSide {
  /** The name of the run, such as its file's. */
  label: string;
  tick: number;
  status: StateStatus;
  state: ShownState;
}

/** `tolerance` and `ignore` are those that `changes` were made with. */
export interface DiffReport extends Pick<DiffOptions, "tolerance" | "ignore"> {
  tick: number;
  firstDivergentTick: number | null;
  /** Set if the final ticks agree but later, unconfirmed ones differ: the first of those. */
  unconfirmedDivergentTick?: number;
  a: DiffSide;
  b: DiffSide;
  changes: readonly Change[];
  /** What the reader should know besides, such as that the runs have different lengths. */
  notices: readonly string[];
  /** @internal Text lists only this many changes after its summary, as suits a terminal. */
  maxListed?: number;
}

export const STATUS_MEANINGS: Readonly<Record<StateStatus, string>> = {
  recorded: "read from the file",
  verified: "re-simulated, and its hash equals the recorded one",
  mismatch: "re-simulated, and its hash differs from the recorded one, so the game did not have this state",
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

export function hasFilter({ tolerance, ignore }: DiffOptions): boolean {
  return Boolean(tolerance || ignore?.length);
}

export function describeFilter({ tolerance, ignore }: DiffOptions): string[] {
  return [
    ...(tolerance ? [`Numbers within ${tolerance} of each other count as the same.`] : []),
    ...(ignore?.length ? [`These paths are ignored: ${ignore.join(", ")}.`] : []),
  ];
}

export function isDoubtful({ status }: DiffSide): boolean {
  return status === "mismatch" || status === "unverified";
}

/** Whether an export without changes must still say something. */
export function needsRemark({ a, b, notices }: DiffReport): boolean {
  return isDoubtful(a) || isDoubtful(b) || notices.length > 0;
}

/** All of a report but its changes and states, as JSON. */
export function headOf(report: DiffReport): object {
  const { tick, firstDivergentTick, unconfirmedDivergentTick, a, b, notices } = report;
  const sideOf = ({ label, tick, status }: DiffSide): object => ({ label, tick, status });
  return { tick, firstDivergentTick, unconfirmedDivergentTick, a: sideOf(a), b: sideOf(b), notices };
}

export function summaryOf(report: DiffReport): string {
  const { tick, firstDivergentTick, unconfirmedDivergentTick: unconfirmedTick, a, b, changes } = report;
  const count = changes.length === 1 ? "1 change" : `${changes.length || "No"} changes`;
  if (a.tick !== b.tick) return `${count} from tick ${a.tick} of A to tick ${b.tick} of B.`;
  if (changes.length === 0 && [a, b].some(({ status }) => status === "mismatch")) {
    if (firstDivergentTick === tick)
      return `The runs first differ at tick ${tick}, but the changes cannot be shown.`;
    const first = firstDivergentTick === null ? "" : ` The first tick that differs is ${firstDivergentTick}.`;
    return `No changes can be shown at tick ${tick}, because re-simulation does not reproduce it.${first}`;
  }
  if (unconfirmedTick !== undefined) {
    const here = changes.length > 0 ? `${count} at tick ${tick}` : `Tick ${tick} is the same in both runs`;
    return `${here}. The unconfirmed ticks differ from tick ${unconfirmedTick} on.`;
  }
  if (firstDivergentTick === null) return `${count} at tick ${tick}.`;
  if (firstDivergentTick === tick && changes.length === 0 && hasFilter(report))
    return `The runs first differ at tick ${tick}, but only within the tolerance or in ignored paths.`;
  if (firstDivergentTick === tick) return `${count} at tick ${tick}, the first tick that differs.`;
  return `${count} at tick ${tick}. The first tick that differs is ${firstDivergentTick}.`;
}
