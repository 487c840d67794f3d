import { packageOf } from "#internal";
import { Bug, FileCode, FileX, Package } from "lucide-react";
import { lazy, Suspense, useState, type ReactNode } from "react";
import type { SourceHunk } from "retick";
import { baseName } from "../../format.ts";
import type { CulpritView, SourceTrace } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";

// The editor is a third of the page's code, and the first picture does not need it.
const CodeView = lazy(() => import("./code-view.tsx"));

function HunkView({ hunk, culprit }: { hunk: SourceHunk; culprit: CulpritView }): ReactNode {
  const numberOf = (first: number, index: number, skipped: string): number | undefined =>
    hunk.lines[index][0] === skipped
      ? undefined
      : first + hunk.lines.slice(0, index).filter((text) => text[0] !== skipped).length;
  return (
    <div className="hunk mono" tabIndex={0}>
      <table aria-label={`Changes to ${culprit.file}`}>
        <tbody>
          {hunk.lines.map((text, index) => {
            const [a, b] = [numberOf(hunk.firstLineA, index, "+"), numberOf(hunk.firstLineB, index, "-")];
            const isGuilty = text[0] !== " " && (culprit.run === "a" ? a : b) === culprit.line;
            const side = { "-": "hunk-changed run-0", "+": "hunk-changed run-1" }[text[0]] ?? "";
            return (
              <tr
                key={index}
                className={`${side} ${isGuilty ? "guilty-line" : ""}`}
                aria-current={isGuilty ? "location" : undefined}
              >
                <td className="dim">{a}</td>
                <td className="dim">{b}</td>
                <td>{text[0]}</td>
                <td>{text.slice(1)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function OwnPackageSwitch({ name, onChange }: { name: string; onChange?(): void }): ReactNode {
  const isOwn = usePart(session.notes, ({ ownPackages }) => ownPackages?.includes(name) ?? false);
  const toggle = (): void => {
    session.notes.setOwnPackage(name, !isOwn);
    onChange?.();
  };
  return <Button icon={Package} label={`${name} is my own code`} aria-pressed={isOwn} onClick={toggle} />;
}

interface SourceViewProps {
  source: SourceTrace;
  /** The run whose code it is, if not the active one, and the tick in which the code ran. */
  runIndex?: number;
  tick?: number;
  /** The frame of the stack to show first. */
  culprit?: CulpritView;
  /** Called when the user has changed which packages are their own. */
  onOwnPackages?(): void;
}

/** A call stack, with the code of the chosen frame. A line that differs between two builds is shown as a diff. */
export function SourceView({ source, runIndex, tick, culprit, onOwnPackages }: SourceViewProps): ReactNode {
  const [depth, setDepth] = useState(
    source.stack.findIndex(({ file, line }) => file === culprit?.file && line === culprit.line),
  );
  const frame = source.stack[depth] ?? source.stack[0];
  const text = source.files.find(({ file }) => file === frame.file)?.text;
  const packageName = packageOf(frame);
  const run = runIndex === undefined ? undefined : session.runs.shown[runIndex];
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
        {packageName && <OwnPackageSwitch name={packageName} onChange={onOwnPackages} />}
        <Button
          icon={FileCode}
          label="Open in the Source panel"
          onClick={() => session.source.show({ ...frame, runId: run?.id, tick })}
        />
        {!!tick && (
          <Button
            icon={Bug}
            label="Debug that step"
            onClick={() => void session.queries.debugTick(run, tick)}
          />
        )}
      </div>
      {culprit?.hunk ? (
        <HunkView hunk={culprit.hunk} culprit={culprit} />
      ) : text === undefined ? (
        <Empty icon={FileX} title={`${frame.file}:${frame.line}`}>
          The replay does not contain the source of this file.
        </Empty>
      ) : (
        <Suspense>
          <CodeView file={frame.file} text={text} line={frame.line} />
        </Suspense>
      )}
    </div>
  );
}
