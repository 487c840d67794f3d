import { RetickError } from "retick";
import { failureOf } from "../protocol/failure.ts";
import type { MethodContext, FromWorker, ReadRequest, ToWorker } from "../protocol/messages.ts";
import { withSizes } from "./growing-files.ts";

/** How long work goes on before it looks at its messages. A seek that is shorter is never given up. */
const SLICE_MS = 50;
/** Each request to back off delays the work by `each`. However many come, it goes on after `longest`. */
const BACK_OFF_MS = { each: 250, longest: 2000 };
/** The id of idle work. The page has no such call, so its progress only feeds the watchdog. */
const IDLE_ID = -1;

// Taken before any simulation has wrapped or replaced them.
export const nowMs = performance.now.bind(performance);
const later = setTimeout.bind(globalThis);

type Handler = (args: never, context: MethodContext<unknown>) => unknown;

const signals = new Map<number, { aborted: boolean }>();
const reads = new Map<number, { resolve(bytes: Uint8Array): void; reject(error: Error): void }>();
let nextReadId = 0;
let backOffEndMs = 0;
let post: (message: FromWorker) => void;

/** The worker has no files and no network: the page reads for it. */
export function readFromPage(request: Omit<ReadRequest, "kind" | "id">): Promise<Uint8Array> {
  const id = nextReadId++;
  post({ kind: "read", id, ...request });
  return new Promise((resolve, reject) => reads.set(id, { resolve, reject }));
}

/** Tells the page's watchdog that work goes on. */
export function sayAlive(): void {
  post({ kind: "alive" });
}

async function pause(): Promise<void> {
  const latestMs = nowMs() + BACK_OFF_MS.longest;
  let waitMs = 0;
  do await new Promise((resolve) => later(resolve, waitMs));
  while ((waitMs = Math.min(backOffEndMs, latestMs) - nowMs()) > 0);
}

function contextOf(id: number, signal: MethodContext["signal"]): MethodContext<unknown> {
  let sliceEndMs = nowMs() + SLICE_MS;
  return {
    signal,
    send: (value) => post({ kind: "partial", id, value }),
    onProgress(done, total) {
      if (nowMs() < sliceEndMs) return undefined;
      post({ kind: "progress", id, fraction: done / total || 0 });
      sliceEndMs = nowMs() + SLICE_MS;
      return pause().then(() => void (sliceEndMs = nowMs() + SLICE_MS));
    },
  };
}

/** Starts work that nobody waits for, after the answer that is under way has gone out. */
export function whenIdle(work: (context: MethodContext) => void): void {
  later(() => work(contextOf(IDLE_ID, { aborted: false })));
}

async function answer({ id, args, sizes }: ToWorker & { kind: "call" }, handler: Handler): Promise<void> {
  const signal = { aborted: false };
  signals.set(id, signal);
  try {
    post({
      kind: "result",
      id,
      value: await withSizes(sizes, () => handler(args as never, contextOf(id, signal))),
    });
  } catch (error) {
    post({ kind: "failure", id, failure: failureOf(error) });
  } finally {
    signals.delete(id);
  }
}

export function serve(port: MessagePort, handlers: Record<string, Handler>): void {
  post = port.postMessage.bind(port);
  port.onmessage = ({ data: message }: MessageEvent<ToWorker>) => {
    if (message.kind === "call") return void answer(message, handlers[message.method]);
    if (message.kind === "backOff") return void (backOffEndMs = nowMs() + BACK_OFF_MS.each);
    if (message.kind === "abort") return void Object.assign(signals.get(message.id) ?? {}, { aborted: true });
    const read = reads.get(message.id);
    reads.delete(message.id);
    if (message.kind === "bytes") read?.resolve(message.bytes);
    else read?.reject(new RetickError("bad-input", message.message));
  };
}
