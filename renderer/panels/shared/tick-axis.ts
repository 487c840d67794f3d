import type { CSSProperties } from "react";
import { spanOf } from "../../model/playback.ts";
import { clamp } from "../../numbers.ts";
import type { TickRange } from "../../protocol/views.ts";
import { session } from "../../session.ts";

const ZOOM_PER_WHEEL_PIXEL = 1.003;

export const shareOf = (within: TickRange, tick: number): number =>
  (tick - within.firstTick) / (spanOf(within) || 1);
export const percentOf = (within: TickRange, tick: number): string =>
  `${clamp(shareOf(within, tick), 0, 1) * 100}%`;

export function rangeStyle(within: TickRange, part: TickRange): CSSProperties {
  return {
    left: percentOf(within, part.firstTick),
    right: `calc(100% - ${percentOf(within, part.lastTick)})`,
  };
}

export function tickUnder(event: { clientX: number }, element: Element, within: TickRange): number {
  const box = element.getBoundingClientRect();
  return within.firstTick + clamp((event.clientX - box.left) / box.width, 0, 1) * spanOf(within);
}

/** A wheel zooms about the pointer; sideways, or with Shift, it pans. */
export function wheelTimeline(event: WheelEvent, element: Element): void {
  event.preventDefault();
  const { visible } = session.playback.state;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    session.playback.pan(((event.deltaX || event.deltaY) / element.clientWidth) * spanOf(visible));
  } else {
    session.playback.zoom(ZOOM_PER_WHEEL_PIXEL ** event.deltaY, tickUnder(event, element, visible));
  }
}
