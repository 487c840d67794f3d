import { useEffect, useRef, useState } from "react";
import type { Outcome } from "../../stores/jobs.ts";
import { closeDialog } from "../../stores/workspace.ts";

interface Submission {
  busy: boolean;
  error?: string;
  /** Closes the dialog when the work is done. On a failure it stays, with what was typed. */
  submit(work: (signal: AbortSignal) => Promise<Outcome<unknown>>): void;
}

/** The work that a dialog starts. Closing the dialog cancels it. */
export function useSubmission(): Submission {
  const [outcome, setOutcome] = useState<Outcome<unknown>>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  return {
    busy: outcome?.state === "running",
    error: outcome?.state === "failed" ? outcome.message : undefined,
    async submit(work) {
      running.current?.abort();
      const { signal } = (running.current = new AbortController());
      setOutcome({ state: "running" });
      const result = await work(signal);
      if (signal.aborted) return;
      setOutcome(result);
      if (result.state === "done") closeDialog();
    },
  };
}
