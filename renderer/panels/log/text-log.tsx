import type { CSSProperties, ReactNode } from "react";
import type { LogPage, TextLine, TextSpan } from "../../protocol/logs.ts";
import { Loading } from "../../widgets/empty.tsx";
import { indentOf, twisty } from "../../widgets/tree-row.tsx";
import { LogFilter, LogList, type LogRequest } from "../shared/log-list.tsx";
import { RunSwitch } from "../shared/run-switch.tsx";

export const CUT_HINT =
  "The output was too large, so the console kept only part of it. The filter searches only that part.";

/** The style sheet adapts the colours to the theme, so that no text can be made unreadable. */
function Span({ span: { text, style } }: { span: TextSpan }): ReactNode {
  if (!style) return text;
  const css = {
    "--ink": style.color,
    "--paper": style.background,
    fontWeight: style.bold ? 700 : undefined,
    fontStyle: style.italic ? "italic" : undefined,
    textDecoration: style.underline ? "underline" : undefined,
  };
  return (
    <span className="styled-text" style={css as CSSProperties}>
      {text}
    </span>
  );
}

interface TextLogProps {
  request: LogRequest;
  page: LogPage<TextLine> | undefined;
  title: "Events" | "Console";
  noun: string;
  /** What the list lacks, shown beside its count. */
  caveats: ReactNode;
  /** Shown in place of an empty list. */
  empty: ReactNode;
}

/** A log whose entries are a type and a line of text. */
export function TextLog({ request, page, title, noun, caveats, empty }: TextLogProps): ReactNode {
  const header = ["Tick", "Type", title === "Events" ? "Data" : "Text"].map((name) => (
    <span key={name} role="columnheader">
      {name}
    </span>
  ));
  return (
    <div className="panel">
      <div className="toolbar">
        <RunSwitch />
        <LogFilter request={request} page={page} noun={noun} />
        {caveats}
      </div>
      {!page?.total && (page?.unsearchedCount ? <Loading title="Searching" /> : empty)}
      {page && page.total > 0 && (
        <LogList request={request} page={page} title={title} header={header} className="log-list">
          {({ tick, depth, expanded, match, line: { kind, label, spans, isCut } }, toggle) => (
            <>
              <span role="gridcell" className="dim">
                {tick}
              </span>
              <span role="gridcell" data-kind={kind} title={label}>
                {label}
              </span>
              <span
                role="gridcell"
                className="tree-cell"
                style={{ paddingLeft: indentOf(depth) }}
                data-kind={kind}
                aria-expanded={expanded}
              >
                {twisty(expanded, toggle)}
                <span className="log-text" title={spans.map(({ text }) => text).join("")}>
                  {spans.map((span, index) => (
                    <Span key={index} span={span} />
                  ))}
                </span>
                {match && (
                  <span className="log-match" title={`Found in ${match}`}>
                    {match}
                  </span>
                )}
                {isCut && (
                  <span className="tag" title={CUT_HINT}>
                    cut
                  </span>
                )}
              </span>
            </>
          )}
        </LogList>
      )}
    </div>
  );
}
