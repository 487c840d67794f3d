import { Worker } from "node:worker_threads";
import { RetickError } from "retick";
import { neverSettledError, settleBy } from "./settle.ts";
import type { Send, Task, TaskMessage } from "./task.ts";

/** Large enough that deep recursion reaches QuickJS's limit before the thread's. */
const THREAD_STACK_MEGABYTES = 64;
/** Room for the trace of a whole tick, which then dies without being copied. Only a thread can be given that. */
const YOUNG_GENERATION_MEGABYTES = 192;

export interface TimeCaps {
  totalSeconds?: number;
  /** How long a task may go without reporting progress. */
  stallSeconds: number;
}

const idleWorkers = new Set<Worker>();

function takeWorker(): Worker {
  const [idle] = idleWorkers;
  if (idleWorkers.delete(idle)) return idle;
  const worker = new Worker(new URL("./worker.js", import.meta.url), {
    resourceLimits: {
      stackSizeMb: THREAD_STACK_MEGABYTES,
      maxYoungGenerationSizeMb: YOUNG_GENERATION_MEGABYTES,
    },
  });
  const forget = (): boolean => idleWorkers.delete(worker);
  return worker.on("error", forget).on("exit", forget);
}

function timeError(task: Task, fault: string): RetickError {
  const remedy = task.engine === "quickjs" ? ", or --trust if you trust its code" : "";
  return new RetickError(
    "limit",
    `The simulation ${fault} and was stopped at that time limit. It may be in an infinite loop. ` +
      `If it is only slow, pass a higher --time-limit${remedy}.`,
  );
}

/** Runs a task in a worker thread, which can be ended whatever the simulation is doing. */
export async function runInThread(task: Task, send: Send, caps?: TimeCaps): Promise<unknown> {
  const worker = takeWorker();
  const cleanUps: (() => void)[] = [];
  try {
    const result = await new Promise((resolve, reject) => {
      const after = (seconds: number, fault: string): NodeJS.Timeout => {
        const timer = setTimeout(() => reject(timeError(task, `${fault} ${seconds} s`)), seconds * 1000);
        cleanUps.push(() => clearTimeout(timer));
        return timer;
      };
      if (caps?.totalSeconds) after(caps.totalSeconds, "ran for");
      const stallTimer = caps && after(caps.stallSeconds, "made no progress for");
      const receive = settleBy(resolve, reject, send);
      const onMessage = (message: TaskMessage): void => {
        if (message?.kind === "progress") stallTimer?.refresh();
        receive(message);
      };
      const onExit = (): void => reject(neverSettledError());
      worker.on("message", onMessage).on("error", reject).on("exit", onExit);
      cleanUps.push(() => worker.off("message", onMessage).off("error", reject).off("exit", onExit));
      worker.ref();
      worker.postMessage(task);
    });
    // Untrusted code may still be running after its result, so its thread is not used again.
    if (task.engine === "v8") idleWorkers.add(worker);
    return result;
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
    if (idleWorkers.has(worker)) worker.unref();
    else void worker.terminate();
  }
}
