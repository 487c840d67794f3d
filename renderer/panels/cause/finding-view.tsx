import { useState, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { baseName, formatCount } from "../../format.ts";
import { remedyOf } from "../../model/remedies.ts";
import type { CulpritView, DiffRow, Finding } from "../../protocol/views.ts";
import { session } from "../../session.ts";
import { Button, keepFocusAway } from "../../widgets/button.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { SourceView } from "../shared/source-view.tsx";

function CulpritLine(props: { culprit: CulpritView; isChosen: boolean; onChoose(): void }): ReactNode {
  const { file, line, proven, reason } = props.culprit;
  return (
    <li>
      <Button
        className="mono"
        aria-pressed={props.isChosen}
        title={`${file}:${line}`}
        onClick={props.onChoose}
      >
        {baseName(file)}:{line}
      </Button>
      <span>
        {!proven && <b className="suspected">Suspected. </b>}
        <Prose text={reason} />
      </span>
    </li>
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

export function FindingView({
  finding,
  headline,
  onOwnPackages,
}: {
  finding: Finding;
  /** Says how the two runs relate to the rest of their match. */
  headline?: string;
  onOwnPackages?(): void;
}): ReactNode {
  const { tick, summary, culprits = [], hidden = [] } = finding;
  const [chosenIndex, setChosenIndex] = useState(0);
  const culprit = culprits.at(chosenIndex) ?? culprits.at(0);
  const { source, runIndex } = culprit ?? finding;
  const remedyText = remedyOf(finding.remedyCode) ?? finding.remedy;
  const remedy = remedyText && (
    <p className="remedy">
      <Prose text={remedyText} />
    </p>
  );
  const failure = session.runs.shown[runIndex ?? 0]?.info.failure;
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
        {headline && <p>{headline}</p>}
        {summary && (
          <>
            <p className="summary">
              <Prose text={summary} />
            </p>
            {hidden.length > 0 && (
              <p>
                Hidden state, which is not hashed: <code>{hidden.join(", ")}</code>
              </p>
            )}
            {culprits.length > 0 && (
              <ul className="culprits" aria-label="Culprits">
                {culprits.map((listed, index) => (
                  <CulpritLine
                    key={index}
                    culprit={listed}
                    isChosen={listed === culprit}
                    onChoose={() => setChosenIndex(index)}
                  />
                ))}
              </ul>
            )}
            {remedy}
            {finding.sentences.length > 0 && <b className="evidence dim">Evidence</b>}
          </>
        )}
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
        {!summary && remedy}
        {finding.notices?.map((notice, index) => (
          <p key={index} className="dim">
            <Prose text={notice} />
          </p>
        ))}
      </div>
      {source.stack.length > 0 && (
        <SourceView
          key={JSON.stringify([source.stack, culprit?.line])}
          {...{ source, runIndex, tick, culprit, onOwnPackages }}
        />
      )}
    </div>
  );
}
