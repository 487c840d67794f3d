import { formatMs, formatRatio, type Row } from "./measure.ts";

/** Compares with the fastest of the peers. `leastSpeedUp` is the target; under 1 it allows being slower. */
export function rowAgainst(
  work: string,
  oursMs: number,
  peersMs: Record<string, number>,
  leastSpeedUp?: number,
): Row {
  const speedUp = Math.min(...Object.values(peersMs)) / oursMs;
  const inWords = (ratio: number): string =>
    ratio >= 1 ? `${formatRatio(ratio)} faster` : `${formatRatio(1 / ratio)} the time`;
  const peers = Object.entries(peersMs).map(([name, ms]) => `${name} ${formatMs(ms)}`);
  const row = { work, ours: `${formatMs(oursMs)}, ${inWords(speedUp)}`, peer: peers.join(", "), target: "" };
  if (leastSpeedUp === undefined) return row;
  return {
    ...row,
    target: leastSpeedUp === 1 ? "faster" : inWords(leastSpeedUp),
    met: speedUp >= leastSpeedUp,
  };
}

/** Ten times the data leaves the processor's caches, which alone costs up to this factor. */
const CACHE_ALLOWANCE = 2;

/** Compares the same work at a size and at a tenth of it. */
export function rowOfGrowth(work: string, largeMs: number, tenthMs: number): Row {
  return {
    work,
    ours: `${formatMs(largeMs)}, ${formatRatio(largeMs / tenthMs)} the time`,
    peer: `a tenth of the size ${formatMs(tenthMs)}`,
    target: `about 10×, at most ${10 * CACHE_ALLOWANCE}×`,
    met: largeMs / tenthMs <= 10 * CACHE_ALLOWANCE,
  };
}
