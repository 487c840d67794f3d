import { CircleSlash, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome } from "../stores/jobs.ts";
import { Button } from "./button.tsx";
import { Empty, Loading } from "./empty.tsx";

interface UnfinishedProps {
  outcome: Exclude<Outcome<unknown>, { state: "done" }>;
  /** The work, as in "Verifying every tick". */
  runningTitle: string;
  retry(): void;
}

/** What stands in for an answer that is not there yet, or never came. */
export function Unfinished({ outcome, runningTitle, retry }: UnfinishedProps): ReactNode {
  if (outcome.state === "running") return <Loading title={runningTitle} />;
  const again = (
    <Button tone="outline" onClick={retry}>
      Try again
    </Button>
  );
  if (outcome.state === "cancelled")
    return <Empty icon={CircleSlash} title={`${runningTitle} was cancelled`} actions={again} />;
  return (
    <Empty icon={TriangleAlert} title={`${runningTitle} failed`} actions={again}>
      {outcome.message}
    </Empty>
  );
}
