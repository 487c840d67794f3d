import { PenLine } from "lucide-react";
import type { ReactNode } from "react";
import { whoWrote } from "../../session/field.ts";
import { useFindings } from "../../stores/findings.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { FindingView } from "./finding-view.tsx";

export function LastWritePanel(): ReactNode {
  const lastWrite = useFindings((state) => state.lastWrite);
  if (!lastWrite) {
    return (
      <Empty icon={PenLine} title="Who wrote this?">
        Select a field and press <kbd>W</kbd> for the tick, the line and the call stack of its last write.
      </Empty>
    );
  }
  const { path, outcome } = lastWrite;
  if (outcome.state === "done") return <FindingView finding={outcome.value} />;
  return (
    <Unfinished
      outcome={outcome}
      runningTitle={`Tracing writes to ${path}`}
      retry={() => void whoWrote(path)}
    />
  );
}
