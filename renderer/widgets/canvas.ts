import { useEffect, useEffectEvent, useLayoutEffect, useState, type RefObject } from "react";

export interface Size {
  width: number;
  height: number;
}

export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ width: contentRect.width, height: contentRect.height }),
    );
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Returns a cleared context that draws in CSS pixels. */
export function clearedContext(
  canvas: HTMLCanvasElement | null,
  size: Size,
): CanvasRenderingContext2D | undefined {
  const context = canvas?.getContext("2d");
  if (!canvas || !context || size.width === 0) return undefined;
  const width = Math.round(size.width * devicePixelRatio);
  const height = Math.round(size.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** React's own wheel listener is passive, and so cannot keep Ctrl+wheel from zooming the page. */
export function useWheel(ref: RefObject<HTMLElement | null>, onWheel: (event: WheelEvent) => void): void {
  const handle = useEffectEvent(onWheel);
  useEffect(() => {
    const element = ref.current;
    const listener = (event: WheelEvent): void => handle(event);
    element?.addEventListener("wheel", listener, { passive: false });
    return () => element?.removeEventListener("wheel", listener);
  }, [ref]);
}

const COLOURS = [
  "text",
  "dim",
  "line",
  "panel",
  "well",
  "run-0",
  "run-1",
  "differs",
  "danger",
  "warning",
] as const;

export type Palette = Record<(typeof COLOURS)[number] | "font", string>;

/** Of the theme that the page has now. */
export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  return Object.fromEntries(
    [...COLOURS, "font"].map((name) => [name, style.getPropertyValue(`--${name}`)]),
  ) as Palette;
}

export const runColour = (palette: Palette, runIndex: number): string =>
  palette[runIndex === 0 ? "run-0" : "run-1"];
