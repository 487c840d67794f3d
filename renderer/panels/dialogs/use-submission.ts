import { useEffect, useRef, useState } from "react";
import type { JobStatus } from "../../model/jobs.ts";
import { session } from "../../session.ts";

interface Submission {
  busy: boolean;
  error?: string;
  submit(work: (signal: AbortSignal) => Promise<JobStatus<unknown>>): void;
}

/** The work that a dialog starts. Closing the dialog cancels it. */
export function useSubmission(): Submission {
  const [status, setStatus] = useState<JobStatus<unknown>>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  return {
    busy: status?.state === "running",
    error: status?.state === "failed" ? status.message : undefined,
    async submit(work) {
      running.current?.abort();
      const { signal } = (running.current = new AbortController());
      setStatus({ state: "running" });
      const result = await session.dialogs.submit(() => work(signal));
      if (!signal.aborted) setStatus(result);
    },
  };
}
