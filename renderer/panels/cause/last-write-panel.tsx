import { PenLine } from "lucide-react";
import type { ReactNode } from "react";
import { session, usePart, useShownRuns } from "../../session.ts";
import { Empty } from "../../widgets/empty.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { FindingView } from "./finding-view.tsx";

export function LastWritePanel(): ReactNode {
  const lastWrite = usePart(session.queries, (state) => state.lastWrite);
  const runs = useShownRuns();
  if (!lastWrite) {
    return (
      <Empty icon={PenLine} title="Who wrote this?">
        Select a field and press <kbd>W</kbd> to see the tick, the line and the call stack of its last write.
      </Empty>
    );
  }
  const { path, runId, status } = lastWrite;
  const runIndex = runs.findIndex(({ id }) => id === runId);
  const retry = (): void => void session.queries.findLastWrite(path);
  if (status.state === "done")
    return <FindingView finding={{ ...status.value, runIndex }} onOwnPackages={retry} />;
  return <Unfinished status={status} runningTitle={`Tracing writes to ${path}`} retry={retry} />;
}
