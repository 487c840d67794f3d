import { CircleSlash, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { JobStatus } from "../model/jobs.ts";
import { Button } from "./button.tsx";
import { Empty, Loading } from "./empty.tsx";

interface UnfinishedProps {
  status: Exclude<JobStatus<unknown>, { state: "done" }>;
  /** The work, as in "Verifying every tick". */
  runningTitle: string;
  retry(): void;
}

/** Shown in place of a result that is not ready yet, or that failed. */
export function Unfinished({ status, runningTitle, retry }: UnfinishedProps): ReactNode {
  if (status.state === "running") return <Loading title={runningTitle} />;
  const again = (
    <Button tone="outline" onClick={retry}>
      Try again
    </Button>
  );
  if (status.state === "cancelled")
    return <Empty icon={CircleSlash} title={`${runningTitle} was cancelled`} actions={again} />;
  return (
    <Empty icon={TriangleAlert} title={`${runningTitle} failed`} actions={again}>
      {status.message}
    </Empty>
  );
}
