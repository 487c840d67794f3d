import { Check, CircleDashed, Disc, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { runLetter } from "../format.ts";
import type { Status } from "../protocol/views.ts";

const STATUSES = {
  recorded: { icon: Disc, meaning: "Read from the file" },
  verified: { icon: Check, meaning: "Re-simulated, and its hash equals the recorded one" },
  mismatch: {
    icon: TriangleAlert,
    meaning: "Re-simulated, but its hash differs from the recorded one, so the game never had this state",
  },
  unverified: { icon: CircleDashed, meaning: "There is no recorded hash to compare this state with" },
};

export function StatusBadge({ status }: { status: Status }): ReactNode {
  const { icon: Icon, meaning } = STATUSES[status];
  return (
    <span className={`status status-${status}`} title={meaning}>
      <Icon size={12} aria-hidden />
      {status}
    </span>
  );
}

export function RunBadge({ runIndex }: { runIndex: number }): ReactNode {
  return <span className={`run-badge run-${runIndex}`}>{runLetter(runIndex)}</span>;
}
