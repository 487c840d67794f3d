import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useRef, type ReactNode } from "react";
import { clamp } from "../../numbers.ts";
import { readOnlyCode } from "./code-style.ts";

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
        readOnlyCode(file),
        EditorView.decorations.of(Decoration.set(GUILTY_LINE.range(from))),
      ],
      scrollTo: EditorView.scrollIntoView(from, { y: "center" }),
    });
    return () => view.destroy();
  }, [file, text, line]);
  return <div ref={parent} className="code-view" />;
}
