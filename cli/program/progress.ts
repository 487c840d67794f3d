import { canShowStatus, showStatus } from "./terminal.ts";

const BAR_WIDTH = 24;
/** Quick work shows no bar. */
const QUIET_MS = 250;

export type OnProgress = (done: number, total: number) => void;

export function progressLine(label: string, done: number, total: number, elapsedMs: number): string {
  const share = Math.min(1, Math.max(0, done / total || 0));
  const filledWidth = Math.round(share * BAR_WIDTH);
  const bar = "█".repeat(filledWidth) + "░".repeat(BAR_WIDTH - filledWidth);
  const left = share > 0.02 ? `  ${Math.ceil(((elapsedMs / share) * (1 - share)) / 1000)} s left` : "";
  return `${label} ${bar} ${String(Math.floor(share * 100)).padStart(3)}%${left}`;
}

/** Runs `work` under a progress bar, where standard error is a terminal. */
export async function withProgress<Result>(
  label: string,
  work: (onProgress: OnProgress) => Promise<Result>,
): Promise<Result> {
  if (!canShowStatus()) return work(() => undefined);
  const startMs = performance.now();
  try {
    return await work((done, total) => {
      const elapsedMs = performance.now() - startMs;
      if (elapsedMs >= QUIET_MS) showStatus(progressLine(label, done, total, elapsedMs));
    });
  } finally {
    showStatus("");
  }
}
