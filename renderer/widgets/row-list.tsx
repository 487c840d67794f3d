import {
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  type HTMLAttributes,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { clamp } from "../numbers.ts";
import type { RowPage, RowWindow } from "../protocol/views.ts";
import { ROW_HEIGHT, useRowScroll } from "./use-row-scroll.ts";

/** Rows are asked for in blocks, a block ahead on each side, so that most scrolling needs no answer. */
const BLOCK_ROWS = 16;

export type RowProps = Pick<
  HTMLAttributes<HTMLDivElement>,
  "id" | "className" | "style" | "role" | "aria-selected" | "aria-rowindex"
>;

interface RowListProps<Row> extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  role: "tree" | "grid";
  page: RowPage<Row>;
  /** The cells of a grid's header row. */
  header?: ReactNode;
  activeIndex?: number;
  /** The active row is scrolled into view whenever this changes. */
  revealKey?: unknown;
  /** Each new object moves to its row, as the keyboard does. */
  jump?: { index: number };
  onWindow(window: RowWindow): void;
  /** The keyboard has moved to a row. */
  onMove(row: Row, index: number): void;
  children(row: Row, props: RowProps, index: number): ReactNode;
}

export const rowAt = <Row,>(page: RowPage<Row>, index: number): Row | undefined =>
  page.rows[index - page.start];

function targetOf(event: KeyboardEvent<HTMLElement>, index: number, total: number): number | undefined {
  const pageRows = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1;
  const targets: Record<string, number | undefined> =
    event.ctrlKey || event.metaKey
      ? { Home: 0, End: total - 1 }
      : { ArrowDown: index + 1, ArrowUp: index - 1, PageDown: index + pageRows, PageUp: index - pageRows };
  return targets[event.key];
}

/** A virtualized tree or grid whose rows are fetched by window. It is one tab stop. */
export function RowList<Row>(props: RowListProps<Row>): ReactNode {
  const {
    page,
    header,
    activeIndex,
    revealKey,
    jump,
    onWindow,
    onMove,
    onKeyDown,
    children,
    className,
    ...rest
  } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  /** A row that the keyboard went to before it was fetched. */
  const awaitedIndex = useRef<number>(undefined);
  const scroll = useRowScroll(scroller, page.total, header ? ROW_HEIGHT : 0);
  const isGrid = props.role === "grid";

  const start = Math.max(0, Math.floor((scroll.items[0]?.index ?? 0) / BLOCK_ROWS) - 1) * BLOCK_ROWS;
  const count = (Math.ceil(scroll.items.length / BLOCK_ROWS) + 3) * BLOCK_ROWS;
  const reportWindow = useEffectEvent(onWindow);
  useEffect(() => reportWindow({ start, count }), [start, count]);

  const reveal = useEffectEvent(() => activeIndex !== undefined && scroll.scrollIntoView(activeIndex));
  useEffect(() => void reveal(), [revealKey]);

  function moveTo(index: number): void {
    const row = rowAt(page, index);
    awaitedIndex.current = row === undefined ? index : undefined;
    if (row !== undefined) onMove(row, index);
  }
  const finishMove = useEffectEvent(() => awaitedIndex.current !== undefined && moveTo(awaitedIndex.current));
  useEffect(() => void finishMove(), [page]);

  function goTo(index: number): void {
    scroll.scrollIntoView(index);
    moveTo(index);
  }
  const makeJump = useEffectEvent(() => jump && goTo(jump.index));
  useEffect(() => void makeJump(), [jump]);

  function handleKey(event: KeyboardEvent<HTMLDivElement>): void {
    onKeyDown?.(event);
    const target = targetOf(event, activeIndex ?? -1, page.total);
    if (event.defaultPrevented || target === undefined || page.total === 0) return;
    event.preventDefault();
    goTo(clamp(target, 0, page.total - 1));
  }

  const loaded = scroll.items.filter(({ index }) => rowAt(page, index) !== undefined);
  return (
    <div
      {...rest}
      ref={scroller}
      className={`row-list ${className ?? ""}`}
      tabIndex={0}
      aria-rowcount={isGrid ? page.total + 1 : undefined}
      aria-activedescendant={
        loaded.some(({ index }) => index === activeIndex) ? `${id}${activeIndex}` : undefined
      }
      onScroll={scroll.onScroll}
      onKeyDown={handleKey}
    >
      {header && (
        <div role="row" aria-rowindex={1} className="row row-header">
          {header}
        </div>
      )}
      <div role={isGrid ? "rowgroup" : "none"} className="row-space" style={{ height: scroll.height }}>
        {loaded.map(({ index, top }) =>
          children(
            page.rows[index - page.start],
            {
              id: `${id}${index}`,
              role: isGrid ? "row" : "treeitem",
              className: "row",
              style: { top },
              "aria-selected": index === activeIndex,
              "aria-rowindex": isGrid ? index + 2 : undefined,
            },
            index,
          ),
        )}
      </div>
    </div>
  );
}
