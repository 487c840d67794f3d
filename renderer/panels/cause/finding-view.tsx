import { Bug, FileX } from "lucide-react";
import { lazy, Suspense, useState, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { baseName, formatCount } from "../../format.ts";
import { remedyOf } from "../../model/remedies.ts";
import type { DiffRow, Finding, SourceTrace } from "../../protocol/views.ts";
import { session } from "../../session.ts";
import { Button, keepFocusAway } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";
import { Prose } from "../../widgets/prose.tsx";

// The editor is a third of the page's code, and the first picture does not need it.
const CodeView = lazy(() => import("./code-view.tsx"));

function Source({ source, onDebug }: { source: SourceTrace; onDebug?(): void }): ReactNode {
  const [depth, setDepth] = useState(0);
  const frame = source.stack[depth] ?? source.stack[0];
  const text = source.files.find(({ file }) => file === frame.file)?.text;
  return (
    <div className="panel source" role="group" aria-label="Source">
      <div className="toolbar">
        <div className="call-stack" role="group" aria-label="Call stack">
          {source.stack.map((caller, index) => (
            <Button
              key={index}
              aria-pressed={caller === frame}
              title={`${caller.file}:${caller.line}:${caller.column}`}
              onClick={() => setDepth(index)}
            >
              {caller.functionName !== "eval" && <b>{caller.functionName}</b>} {baseName(caller.file)}:
              {caller.line}
            </Button>
          ))}
        </div>
        {onDebug && <Button icon={Bug} label="Debug that step" onClick={onDebug} />}
      </div>
      {text === undefined ? (
        <Empty icon={FileX} title={`${frame.file}:${frame.line}`}>
          The replay does not hold the text of this file.
        </Empty>
      ) : (
        <Suspense>
          <CodeView file={frame.file} text={text} line={frame.line} />
        </Suspense>
      )}
    </div>
  );
}

function FieldLine({ field, tick }: { field: DiffRow; tick?: number }): ReactNode {
  return (
    <li>
      <button
        onMouseDown={keepFocusAway}
        onClick={() => session.selection.reveal(field.path, undefined, tick)}
      >
        {field.path}
      </button>{" "}
      <span className="ink-0">{field.a ?? "absent"}</span> <span className="dim">→</span>{" "}
      <span className="ink-1">{field.b ?? "absent"}</span>
    </li>
  );
}

export function FindingView({ finding }: { finding: Finding }): ReactNode {
  const { tick, source, runIndex } = finding;
  const remedy = remedyOf(finding.remedyCode) ?? finding.remedy;
  const failure = session.runs.shown[runIndex ?? 0]?.info.failure;
  const debug = (): void =>
    void session.queries.debugTick(runIndex === undefined ? undefined : session.runs.shown[runIndex], tick);
  return (
    <div className="side-by-side">
      <div className="finding" role="group" aria-label="Explanation" tabIndex={0}>
        <h3>
          <span className="ellipsis">{finding.label}</span>
          {tick !== undefined && (
            <Button
              tone="outline"
              title="Move the playhead there"
              onClick={() => session.playback.seek(tick)}
            >
              tick {formatCount(tick)}
            </Button>
          )}
        </h3>
        {finding.sentences.map((sentence, index) => (
          <p key={index}>
            <Prose text={sentence} />
          </p>
        ))}
        {failure && failure.tick === tick && (
          <p>
            <CommandButton id="editFailedInput" tone="outline" withText />
          </p>
        )}
        {finding.fields.length > 0 && (
          <ul className="finding-fields mono" aria-label="Fields">
            {finding.fields.map((field, index) => (
              <FieldLine key={index} field={field} tick={tick} />
            ))}
          </ul>
        )}
        {remedy && (
          <p className="remedy">
            <Prose text={remedy} />
          </p>
        )}
        {finding.notices?.map((notice, index) => (
          <p key={index} className="dim">
            <Prose text={notice} />
          </p>
        ))}
      </div>
      {source.stack.length > 0 && (
        <Source key={JSON.stringify(source.stack)} source={source} onDebug={tick ? debug : undefined} />
      )}
    </div>
  );
}
