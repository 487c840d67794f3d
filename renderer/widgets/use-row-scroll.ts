import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useRef, useState, type RefObject } from "react";
import { isNearFalseEnd, maxShiftOf, shiftForRow, shiftForSlot, slotCountOf } from "./row-scale.ts";

export const ROW_HEIGHT = 22;
/** A scroll longer than the viewport by this much came from the thumb, not from a wheel or a key. */
const JUMP_PIXELS = 600;

const rowHeight = (): number => ROW_HEIGHT;

interface RowScroll {
  height: number;
  items: { index: number; top: number }[];
  onScroll(): void;
  scrollIntoView(row: number): void;
}

/** Virtualizes a list of any length. `headerHeight` is that of a sticky header in the scroller. */
export function useRowScroll(
  scroller: RefObject<HTMLElement | null>,
  rowCount: number,
  headerHeight: number,
): RowScroll {
  const [wantedShift, setShift] = useState(0);
  const shift = Math.min(wantedShift, maxShiftOf(rowCount));
  const lastTop = useRef(0);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoized on the virtualizer
  const virtualizer = useVirtualizer({
    count: slotCountOf(rowCount),
    getScrollElement: useCallback(() => scroller.current, [scroller]),
    estimateSize: rowHeight,
    overscan: 6,
    useFlushSync: false,
  });

  function putAtTop(element: HTMLElement, row: number): void {
    const nextShift = shiftForRow(row, rowCount);
    element.scrollTop = (row - nextShift) * ROW_HEIGHT;
    lastTop.current = element.scrollTop;
    setShift(nextShift);
  }

  function onScroll(): void {
    const element = scroller.current;
    if (!element || maxShiftOf(rowCount) === 0) return;
    const slot = element.scrollTop / ROW_HEIGHT;
    const jumped = Math.abs(element.scrollTop - lastTop.current) > element.clientHeight + JUMP_PIXELS;
    lastTop.current = element.scrollTop;
    if (jumped) setShift(shiftForSlot(slot, rowCount));
    else if (isNearFalseEnd(slot, shift, rowCount)) putAtTop(element, slot + shift);
  }

  function scrollIntoView(row: number): void {
    const element = scroller.current;
    if (!element) return;
    const top = element.scrollTop / ROW_HEIGHT + shift;
    const visibleRows = (element.clientHeight - headerHeight) / ROW_HEIGHT;
    if (row < top - 2 || row > top + visibleRows + 1)
      putAtTop(element, Math.max(0, row - Math.floor(visibleRows / 3)));
    else if (row < top) putAtTop(element, row);
    else if (row + 1 > top + visibleRows) putAtTop(element, row + 1 - visibleRows);
  }

  return {
    height: virtualizer.getTotalSize(),
    items: virtualizer.getVirtualItems().map((item) => ({ index: item.index + shift, top: item.start })),
    onScroll,
    scrollIntoView,
  };
}
