import { totalmem } from "node:os";
import { app, type WebContents } from "electron";

const MIB = 2 ** 20;
const POLL_MS = 250;
/** V8 ends the whole process at about 4 GiB of heap, and Chromium takes two seconds to stop a busy worker. */
const STOP_WORKERS_BYTES =
  Number(process.env.RETICK_MEMORY_LIMIT_MB) * MIB || Math.min(2048 * MIB, totalmem() / 3);
/** Buffers lie outside the heap, so nothing else would end a page that goes on growing. */
const END_PAGE_BYTES = STOP_WORKERS_BYTES + Math.min(6144 * MIB, totalmem() / 3);

/** A worker has no memory limit of its own, so this watches the process that it shares with the page. */
export function guardMemory(contents: WebContents, stopWorkers: (limitBytes: number) => void): void {
  const timer = setInterval(() => {
    const metrics = app.getAppMetrics().find(({ pid }) => pid === contents.getOSProcessId());
    const usedBytes = (metrics?.memory.workingSetSize ?? 0) * 1024;
    if (usedBytes > END_PAGE_BYTES) contents.forcefullyCrashRenderer();
    else if (usedBytes > STOP_WORKERS_BYTES) stopWorkers(STOP_WORKERS_BYTES);
  }, POLL_MS);
  contents.once("destroyed", () => clearInterval(timer));
}
