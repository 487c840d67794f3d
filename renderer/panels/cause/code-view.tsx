import { javascript } from "@codemirror/lang-javascript";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef, type ReactNode } from "react";
import { clamp } from "../../numbers.ts";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: [tags.string, tags.regexp], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.typeName],
    color: "var(--code-name)",
  },
  { tag: tags.comment, color: "var(--dim)", fontStyle: "italic" },
]);

const GUILTY_LINE = Decoration.line({ attributes: { class: "guilty-line", "aria-current": "location" } });

export default function CodeView({
  file,
  text,
  line,
}: {
  file: string;
  text: string;
  line: number;
}): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const { doc } = EditorState.create({ doc: text });
    const { from } = doc.line(clamp(line, 1, doc.lines));
    const view = new EditorView({
      doc,
      parent: parent.current ?? undefined,
      extensions: [
        lineNumbers(),
        EditorView.lineWrapping,
        javascript({ typescript: /\.[cm]?tsx?$/.test(file), jsx: file.endsWith("x") }),
        syntaxHighlighting(HIGHLIGHTS),
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        EditorView.contentAttributes.of({ "aria-label": `Source of ${file}`, tabindex: "0" }),
        EditorView.decorations.of(Decoration.set(GUILTY_LINE.range(from))),
      ],
      scrollTo: EditorView.scrollIntoView(from, { y: "center" }),
    });
    return () => view.destroy();
  }, [file, text, line]);
  return <div ref={parent} className="code-view" />;
}
