import { X } from "lucide-react";
import type { ReactNode } from "react";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";

/** The newest of the work that goes on in the background, or that which does not answer, and how much else there is. */
export function JobList(): ReactNode {
  const jobs = usePart(session.jobs, (state) => state.jobs);
  const job = jobs.findLast(({ isSilent }) => isSilent) ?? jobs.at(-1);
  return (
    <div className="jobs" title={jobs.map(({ label }) => label).join("\n")}>
      {job && (
        <>
          <span className="ellipsis">{job.label}</span>
          {job.isSilent && <span className="tag">not responding</span>}
          {jobs.length > 1 && <span className="tag">+{jobs.length - 1}</span>}
          <progress aria-label={job.label} value={job.fraction || undefined} />
          <Button icon={X} label={`Cancel: ${job.label}`} onClick={job.cancel} />
        </>
      )}
    </div>
  );
}
