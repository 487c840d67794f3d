// A typed array as lines of cells. Only the lines and the columns on the screen are in the page.
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import type { ShownRun } from "../../model/runs.ts";
import { clamp } from "../../numbers.ts";
import { cellPathOf, type CellLayout, type CellPage } from "../../protocol/table.ts";
import { session, usePart } from "../../session.ts";
import { ROW_HEIGHT, useRowScroll } from "../../widgets/use-row-scroll.ts";
import { cellText, columnLength, indexText } from "./cell-text.ts";

const CHARACTER_PIXELS = 7.4;
const CELL_PADDING = 10;
/** Lines are asked for in blocks, a block ahead on each side. */
const BLOCK_LINES = 8;

const pixelsOf = (characters: number): number => Math.ceil(characters * CHARACTER_PIXELS) + CELL_PADDING;

function targetOf(
  event: KeyboardEvent<HTMLElement>,
  index: number,
  width: number,
  length: number,
): number | undefined {
  const page = width * Math.max(1, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 2);
  const steps: Record<string, number | undefined> =
    event.ctrlKey || event.metaKey
      ? { Home: -length, End: length }
      : { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width, PageUp: -page, PageDown: page };
  const step = event.shiftKey || event.altKey ? undefined : steps[event.key];
  return step === undefined
    ? undefined
    : clamp(index < 0 && !event.ctrlKey && !event.metaKey ? 0 : index + step, 0, length - 1);
}

interface CellGridProps {
  run: ShownRun;
  path: string;
  page: CellPage;
  layout: CellLayout;
}

export function CellGrid({ run, path, page, layout: { format, width } }: CellGridProps): ReactNode {
  const { cells, before, start, length } = page;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const differing = usePart(session.diff, () => session.diff.differingIn(run));
  const selectedPath = usePart(session.selection, (state) => state.path) ?? "";
  const guess = Number(selectedPath.slice(selectedPath.lastIndexOf("[") + 1, -1));
  const selected = selectedPath === cellPathOf(path, guess) ? guess : -1;

  const lineCount = Math.ceil(length / width);
  const lines = useRowScroll(scroller, lineCount, ROW_HEIGHT);
  const firstLine = Math.max(0, Math.floor((lines.items[0]?.index ?? 0) / BLOCK_LINES) - 1) * BLOCK_LINES;
  const count = (Math.ceil(lines.items.length / BLOCK_LINES) + 3) * BLOCK_LINES;
  useEffect(() => session.table.setWindow({ start: firstLine, count }), [firstLine, count]);

  // Columns only ever widen, or they would jump about while scrolling.
  const needed = useMemo(() => columnLength(cells, format), [cells, format]);
  const [characters, setCharacters] = useState(needed);
  if (needed > characters) setCharacters(needed);
  const [cellPixels, labelPixels] = [pixelsOf(characters), pixelsOf(indexText(length, format).length + 1)];
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoized on the virtualizer
  const virtualizer = useVirtualizer({
    horizontal: true,
    count: Math.min(width, length),
    getScrollElement: () => scroller.current,
    estimateSize: () => cellPixels,
    paddingStart: labelPixels,
    scrollPaddingStart: labelPixels,
    overscan: 2,
    useFlushSync: false,
  });
  useEffect(() => virtualizer.measure(), [virtualizer, cellPixels]);
  const columns = virtualizer.getVirtualItems();

  const reveal = useEffectEvent(() => {
    if (selected < 0) return;
    lines.scrollIntoView(Math.floor(selected / width));
    virtualizer.scrollToIndex(selected % width);
  });
  useEffect(() => reveal(), [selected]);

  const select = (index: number): void => session.selection.select(cellPathOf(path, index));
  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const target = targetOf(event, selected, width, length);
    if (target === undefined) return;
    event.preventDefault();
    select(target);
  }

  function cellAt(index: number, left: number): ReactNode {
    const [value, earlier] = [cells[index - start], before?.[index - start]];
    const isChanged = before !== undefined && !Object.is(value, earlier);
    const differs = differing.has(cellPathOf(path, index));
    const remarks = `${isChanged ? `; it was ${earlier ?? "absent"}` : ""}${differs ? "; it differs" : ""}`;
    return (
      <span
        key={index % width}
        id={`${id}${index}`}
        role="gridcell"
        aria-colindex={(index % width) + 2}
        aria-selected={index === selected}
        className={`${Number(value) === 0 ? "dim" : ""} ${isChanged ? "is-changed" : ""} ${differs ? "is-differing" : ""}`}
        style={{ left, width: cellPixels }}
        title={`[${index}] is ${value}${remarks}`}
        onClick={() => select(index)}
        onContextMenu={() => select(index)}
      >
        {cellText(cells, index - start, format)}
      </span>
    );
  }

  const isFetched = (index: number): boolean => index >= start && index < start + cells.length;
  const shownLines = lines.items.filter(({ index }) => isFetched(index * width));
  const isSelectedShown =
    shownLines.some(({ index }) => index === Math.floor(selected / width)) &&
    columns.some(({ index }) => index === selected % width);
  const totalWidth = virtualizer.getTotalSize();
  return (
    <div
      ref={scroller}
      role="grid"
      aria-label={`Cells of ${path}`}
      aria-rowcount={lineCount + 1}
      aria-colcount={width + 1}
      aria-activedescendant={isSelectedShown ? `${id}${selected}` : undefined}
      className="row-list mono cells"
      tabIndex={0}
      onScroll={lines.onScroll}
      onKeyDown={onKeyDown}
    >
      <div role="row" aria-rowindex={1} className="cells-line cells-header" style={{ minWidth: totalWidth }}>
        <span role="columnheader" aria-colindex={1} style={{ width: labelPixels }}>
          #
        </span>
        {columns.map(({ index, start: left }) => (
          <span key={index} role="columnheader" aria-colindex={index + 2} style={{ left, width: cellPixels }}>
            {indexText(index, format)}
          </span>
        ))}
      </div>
      <div role="rowgroup" className="row-space" style={{ height: lines.height, width: totalWidth }}>
        {shownLines.map(({ index: line, top }) => (
          <div key={line} role="row" aria-rowindex={line + 2} className="cells-line" style={{ top }}>
            <span role="rowheader" aria-colindex={1} style={{ width: labelPixels }}>
              {indexText(line * width, format)}
            </span>
            {columns.map(
              ({ index, start: left }) =>
                isFetched(line * width + index) && cellAt(line * width + index, left),
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
