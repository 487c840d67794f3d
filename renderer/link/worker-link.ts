import { messageOf } from "retick";
import { formatCount } from "../format.ts";
import { host } from "../host/index.ts";
import type {
  ArgsOf,
  CallOptions,
  Method,
  PartialOf,
  ReplaySource,
  ResultOf,
  WorkerClient,
  WorkerOptions,
} from "../model/environment.ts";
import type { FromWorker, ReadRequest, ToWorker } from "../protocol/messages.ts";
import { FailureError, type Failure } from "../protocol/failure.ts";
import { Watchdog } from "./watchdog.ts";

interface PendingCall extends CallOptions<unknown> {
  resolve(value: unknown): void;
  reject(error: FailureError): void;
}

const CANCELLED: Failure = { code: "cancelled", message: "Cancelled." };
const SILENCE_LIMIT_SECONDS = 10;
/** For workers that are ended when they do not answer. It grows each time, so that slow work gets through in the end. */
let endingSeconds = SILENCE_LIMIT_SECONDS;

/** The page's end of one worker, which can read the given replays and nothing else. */
export class WorkerLink implements WorkerClient {
  readonly #worker = new Worker("./worker.js");
  readonly #port: MessagePort;
  readonly #sources: readonly ReplaySource[];
  readonly #pending = new Map<number, PendingCall>();
  readonly #watchdog: Watchdog | undefined;
  readonly #stopMemoryWatch: () => void;
  #nextId = 0;
  /** Set while the worker's silence has been reported. */
  #onAnswer: (() => void) | undefined;
  #ended: Failure | undefined;

  constructor(sources: readonly ReplaySource[], { hasWatchdog, onSilence }: WorkerOptions) {
    this.#sources = sources;
    // A private channel: what a simulation posts on the worker's own is never listened to.
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = (event: MessageEvent<FromWorker | null>) => event.data && this.#receive(event.data);
    this.#worker.postMessage(null, [port2]);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.end({ code: "crashed", message: `The worker crashed: ${event.message || "it could not start"}.` });
    };
    this.#stopMemoryWatch = host.onOutOfMemory((limitBytes) => {
      const message = `The simulation was stopped because it used more than ${formatCount(Math.round(limitBytes / 2 ** 20))} MB of memory.`;
      if (this.#pending.size > 0) this.end({ code: "crashed", message });
    });
    if (!hasWatchdog) return;
    this.#watchdog = new Watchdog(SILENCE_LIMIT_SECONDS, (seconds) => {
      if (onSilence) {
        this.#onAnswer = () => onSilence(0);
        onSilence(seconds);
      } else if (seconds >= endingSeconds) {
        endingSeconds = seconds + 1;
        const message = `The simulation did not respond for ${seconds} seconds and was stopped. If you try again, it gets more time.`;
        this.end({ code: "crashed", message });
      }
    });
  }

  call<Name extends Method>(
    method: Name,
    args: ArgsOf<Name>,
    options: CallOptions<PartialOf<Name>> = {},
  ): Promise<ResultOf<Name>> {
    if (this.#ended) return Promise.reject(new FailureError(this.#ended));
    const id = this.#nextId++;
    options.signal?.addEventListener("abort", () => this.#post({ kind: "abort", id }));
    this.#watchdog?.start();
    const sizes = Object.fromEntries(this.#sources.map(({ ref }) => [ref.sourceId, ref.size]));
    this.#post({ kind: "call", id, method, args, sizes });
    return new Promise((resolve, reject) =>
      this.#pending.set(id, { ...options, resolve, reject } as PendingCall),
    );
  }

  backOff(): void {
    this.#post({ kind: "backOff" });
  }

  /** Terminates the worker. Calls that are pending, and later ones, fail with the reason. */
  end(reason: Failure = CANCELLED): void {
    this.#ended ??= reason;
    this.#worker.terminate();
    this.#port.close();
    this.#stopMemoryWatch();
    this.#watchdog?.stop();
    for (const call of this.#pending.values()) call.reject(new FailureError(reason));
    this.#pending.clear();
  }

  #post(message: ToWorker): void {
    this.#port.postMessage(message);
  }

  #receive(message: FromWorker): void {
    this.#watchdog?.reset();
    this.#onAnswer?.();
    this.#onAnswer = undefined;
    if (message.kind === "alive") return;
    if (message.kind === "read") return void this.#serveRead(message);
    const call = this.#pending.get(message.id);
    if (!call) return;
    if (message.kind === "progress") return call.onProgress?.(Number(message.fraction));
    if (message.kind === "partial") return call.onPartial?.(message.value);
    this.#pending.delete(message.id);
    if (this.#pending.size === 0) this.#watchdog?.stop();
    if (message.kind === "result") call.resolve(message.value);
    else
      call.reject(new FailureError(message.failure ?? { message: "The worker sent a malformed response." }));
  }

  async #serveRead({ id, sourceId, byteOffset, byteLength }: ReadRequest): Promise<void> {
    try {
      const source = this.#sources.find(({ ref }) => ref.sourceId === sourceId);
      const inRange = [byteOffset, byteLength].every((count) => Number.isSafeInteger(count) && count >= 0);
      if (!source || !inRange) throw new Error("The worker tried to read outside its replay.");
      const bytes = await source.read(
        byteOffset,
        Math.max(0, Math.min(byteLength, source.ref.size - byteOffset)),
      );
      this.#post({ kind: "bytes", id, bytes });
    } catch (error) {
      this.#post({ kind: "unreadable", id, message: messageOf(error) });
    }
  }
}
