import { isRetickError, messageOf, RetickError } from "retick";
import type { Call, FromWorker, ReadRequest, ToWorker } from "../protocol/messages.ts";

/** How long work goes on before it looks at its messages. A seek that is shorter is never given up. */
const SLICE_MS = 50;

// Taken before any simulation has wrapped or replaced them.
export const nowMs = performance.now.bind(performance);
const later = setTimeout.bind(globalThis);

type Handler = (args: never, call: Call<unknown>) => unknown;

const signals = new Map<number, { aborted: boolean }>();
const reads = new Map<number, { resolve(bytes: Uint8Array): void; reject(error: Error): void }>();
let nextReadId = 0;
let post: (message: FromWorker) => void;

/** The worker has no files and no network: the page reads for it. */
export function readFromPage(request: Omit<ReadRequest, "kind" | "id">): Promise<Uint8Array> {
  const id = nextReadId++;
  post({ kind: "read", id, ...request });
  return new Promise((resolve, reject) => reads.set(id, { resolve, reject }));
}

function callOf(id: number, signal: Call["signal"]): Call<unknown> {
  let sliceEndMs = nowMs() + SLICE_MS;
  return {
    signal,
    send: (value) => post({ kind: "partial", id, value }),
    onProgress(done, total) {
      if (nowMs() < sliceEndMs) return undefined;
      post({ kind: "progress", id, fraction: done / total || 0 });
      sliceEndMs = nowMs() + SLICE_MS;
      return new Promise((resolve) => later(resolve));
    },
  };
}

async function answer(id: number, handler: Handler, args: unknown): Promise<void> {
  const signal = { aborted: false };
  signals.set(id, signal);
  try {
    post({ kind: "result", id, value: await handler(args as never, callOf(id, signal)) });
  } catch (error) {
    post({
      kind: "failure",
      id,
      failure: { message: messageOf(error), code: isRetickError(error) ? error.code : undefined },
    });
  } finally {
    signals.delete(id);
  }
}

export function serve(port: MessagePort, handlers: Record<string, Handler>): void {
  post = port.postMessage.bind(port);
  port.onmessage = ({ data: message }: MessageEvent<ToWorker>) => {
    if (message.kind === "call") return void answer(message.id, handlers[message.method], message.args);
    if (message.kind === "abort") return void Object.assign(signals.get(message.id) ?? {}, { aborted: true });
    const read = reads.get(message.id);
    reads.delete(message.id);
    if (message.kind === "bytes") read?.resolve(message.bytes);
    else read?.reject(new RetickError("bad-input", message.message));
  };
}
