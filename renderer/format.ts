const WHOLE_NUMBER = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => WHOLE_NUMBER.format(count);

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** As 1:02:03.45, without the hours where there are none. */
export function formatTime(tick: number, tickRate: number): string {
  const hundredths = Math.floor((tick * 100) / tickRate);
  const pad = (value: number): string => String(Math.floor(value)).padStart(2, "0");
  const minutes = Math.floor(hundredths / 6000);
  const head = minutes >= 60 ? `${Math.floor(minutes / 60)}:${pad(minutes % 60)}` : minutes;
  return `${head}:${pad((hundredths / 100) % 60)}.${pad(hundredths % 100)}`;
}

export const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

export const runLetter = (runIndex: number): string => (runIndex === 0 ? "A" : "B");

export const stemOf = (name: string): string => name.replace(/\.[^.]*$/, "");
