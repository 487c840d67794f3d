import { Compartment, type Extension, RangeSet } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from "react";
import { clamp } from "../../numbers.ts";
import { session, usePart } from "../../session.ts";
import { readOnlyCode } from "../shared/code-style.ts";
import type { LineMark } from "./line-marks.ts";
import { useFocusRequest } from "./use-focus-request.ts";

class CountMarker extends GutterMarker {
  readonly mark: LineMark;

  constructor(mark: LineMark) {
    super();
    this.mark = mark;
  }

  override eq(other: CountMarker): boolean {
    return JSON.stringify(other.mark) === JSON.stringify(this.mark);
  }

  override toDOM(): Node {
    const { counts, title, differs, isLogged } = this.mark;
    const cell = (className: string, textContent: string): HTMLElement =>
      Object.assign(document.createElement("span"), { className, textContent });
    const marker = Object.assign(cell("hit-counts", ""), { title });
    marker.append(
      ...counts.map((count, runIndex) => cell(`hit-count ${count === "0" ? "" : `ink-${runIndex}`}`, count)),
      cell(differs ? "hit-sign mark-differs" : "hit-sign", differs ? "≠" : isLogged ? "◆" : ""),
    );
    return marker;
  }
}

const SELECTED_LINE = Decoration.line({ attributes: { class: "selected-line", "aria-current": "location" } });
const DIFFERING_LINE = Decoration.line({ class: "differing-line" });
const CHANGING = new Compartment();

function decorationsOf(
  view: EditorView,
  marks: Map<number, LineMark>,
  selected: number | undefined,
): Extension {
  const { doc } = view.state;
  const startOf = (line: number): number => doc.line(clamp(line, 1, doc.lines)).from;
  const marked = [...marks].filter(([line]) => line <= doc.lines);
  const lines = [
    ...marked.flatMap(([line, { differs }]) => (differs ? DIFFERING_LINE.range(startOf(line)) : [])),
    ...(selected === undefined ? [] : [SELECTED_LINE.range(startOf(selected))]),
  ];
  const markers = RangeSet.of(
    marked.map(([line, mark]) => new CountMarker(mark).range(startOf(line))),
    true,
  );
  return [EditorView.decorations.of(Decoration.set(lines, true)), gutter({ markers: () => markers })];
}

interface SourceCodeProps {
  file: string;
  lines: string[];
  marks: Map<number, LineMark>;
  /** What Enter does on the selected line. */
  onEnter(): void;
}

/** A click or the arrow keys select a line. */
export default function SourceCode({ file, lines, marks, onEnter }: SourceCodeProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const selected = usePart(session.source, ({ place }) => (place?.file === file ? place.line : undefined));
  const revealCount = usePart(session.source, (state) => state.revealCount);

  useEffect(() => {
    const extensions = [lineNumbers(), readOnlyCode(file), CHANGING.of([])];
    const view = new EditorView({ doc: lines.join("\n"), parent: parent.current ?? undefined, extensions });
    editor.current = view;
    return () => view.destroy();
  }, [file, lines]);

  useEffect(() => {
    const view = editor.current;
    view?.dispatch({ effects: CHANGING.reconfigure(decorationsOf(view, marks, selected)) });
  }, [file, lines, marks, selected]);

  function scrollTo(line: number, y: "center" | "nearest"): void {
    const view = editor.current!;
    const { from } = view.state.doc.line(clamp(line, 1, view.state.doc.lines));
    view.dispatch({ effects: EditorView.scrollIntoView(from, { y, yMargin: 20 }) });
  }

  const showSelected = useEffectEvent(() => selected !== undefined && scrollTo(selected, "center"));
  useEffect(() => void showSelected(), [file, lines, revealCount]);
  useFocusRequest("code", () => editor.current?.contentDOM.focus({ preventScroll: true }));

  function onKeyDown(event: KeyboardEvent): void {
    const view = editor.current!;
    const line = selected ?? 0;
    const pageLines = Math.floor(view.dom.clientHeight / view.defaultLineHeight) - 1;
    const targets: Record<string, number | undefined> =
      event.ctrlKey || event.metaKey
        ? { Home: 1, End: lines.length }
        : { ArrowDown: line + 1, ArrowUp: line - 1, PageDown: line + pageLines, PageUp: line - pageLines };
    const target = event.altKey ? undefined : targets[event.key];
    if (target !== undefined) {
      session.source.select(target);
      scrollTo(target, "nearest");
    } else if (event.key === "Enter") onEnter();
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={parent}
      className="code-view source-code"
      onKeyDown={onKeyDown}
      onClick={({ clientY }) => {
        const view = editor.current!;
        session.source.select(
          view.state.doc.lineAt(view.lineBlockAtHeight(clientY - view.documentTop).from).number,
        );
        view.contentDOM.focus({ preventScroll: true });
      }}
    />
  );
}
