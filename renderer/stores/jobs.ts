import { create } from "zustand";

export interface Job {
  id: number;
  label: string;
  fraction: number;
  cancel(): void;
}

export type Outcome<Value> =
  | { state: "running" }
  | { state: "done"; value: Value }
  | { state: "failed"; message: string }
  | { state: "cancelled" };

export const useJobs = create<{ jobs: Job[] }>(() => ({ jobs: [] }));

export const valueOf = <Value>(outcome: Outcome<Value> | undefined): Value | undefined =>
  outcome?.state === "done" ? outcome.value : undefined;
