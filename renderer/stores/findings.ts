import { create } from "zustand";
import type { Finding } from "../protocol/views.ts";
import type { Outcome } from "./jobs.ts";

interface FindingsState {
  /** Why two runs part, or why one does not reproduce. */
  explanation?: Outcome<Finding>;
  lastWrite?: { path: string; outcome: Outcome<Finding> };
}

export const useFindings = create<FindingsState>(() => ({}));
