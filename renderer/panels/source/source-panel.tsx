import { FileCode, FileX, TriangleAlert } from "lucide-react";
import { lazy, Suspense, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { session, useActiveRun, usePart } from "../../session.ts";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { RunSwitch } from "../shared/run-switch.tsx";
import { FileList } from "./file-list.tsx";

// The editor is a third of the page's code, and the first picture does not need it.
const SourceCode = lazy(() => import("./source-code.tsx"));
const NO_MARKS = new Map();

export function SourcePanel(): ReactNode {
  const run = useActiveRun();
  const files = usePart(session.source, (state) => state.files);
  const open = usePart(session.source, (state) => state.open);
  const error = usePart(session.source, (state) => state.error);
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The source cannot be read">
        {error}
      </Empty>
    );
  if (!files) return <Loading title="Reading the source" />;
  if (!open || files.length === 0)
    return <Empty icon={FileCode} title="The replay holds no code" actions={<RunSwitch />} />;
  return (
    <div className="side-by-side">
      <FileList run={run} files={files} />
      <div className="panel source-file">
        <div className="toolbar">
          <RunSwitch />
          <CommandButton id="quickOpen" />
          <b className="ellipsis" title={open.file}>
            {open.file}
          </b>
        </div>
        {open.lines ? (
          <Suspense>
            <SourceCode file={open.file} lines={open.lines} marks={NO_MARKS} onEnter={() => undefined} />
          </Suspense>
        ) : (
          <Empty icon={FileX} title={open.file}>
            {files.includes(open.file)
              ? "The replay does not hold the text of this file."
              : "The code of this run has no such file."}
          </Empty>
        )}
      </div>
    </div>
  );
}
