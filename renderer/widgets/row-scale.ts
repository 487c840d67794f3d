import { clamp } from "../numbers.ts";

/**
 * A browser limits an element's height, so a long list scrolls through this many slots only, and a
 * shift says which row is in which slot: row = slot + shift.
 */
export const MAX_SLOTS = 100_000;

/** This many rows at each end never shift, which leaves room to scroll on by wheel. */
const END_ROWS = 400;

export const slotCountOf = (rowCount: number): number => Math.min(rowCount, MAX_SLOTS);
export const maxShiftOf = (rowCount: number): number => rowCount - slotCountOf(rowCount);

function shiftAt(position: number, length: number, rowCount: number): number {
  const maxShift = maxShiftOf(rowCount);
  return maxShift && Math.round(clamp((position - END_ROWS) / (length - 2 * END_ROWS), 0, 1) * maxShift);
}

/** The shift at which the scrollbar's thumb shows how far down the list this row is. */
export const shiftForRow = (row: number, rowCount: number): number => shiftAt(row, rowCount, rowCount);

/** The shift after the thumb was dragged to a slot. */
export const shiftForSlot = (slot: number, rowCount: number): number => shiftAt(slot, MAX_SLOTS, rowCount);

/** Whether the scroller is near one of its ends while the list has more rows that way. */
export function isNearFalseEnd(slot: number, shift: number, rowCount: number): boolean {
  if (slot < END_ROWS / 2) return shift > 0;
  return slot > MAX_SLOTS - END_ROWS / 2 && shift < maxShiftOf(rowCount);
}
