/*
 * Each request names its upload by a random id and says at which offset its bytes belong, and each answer gives the
 * size of the collector's file. Bytes stay queued until an answer covers them. A request can therefore be lost,
 * repeated or overtaken, and the file is still a prefix of the recording, which always opens.
 *
 * A request has no header of its own, so that a browser sends it without a preflight, even from a closing page.
 */
import type { SinkControl } from "retick";
import { ByteQueue } from "./byte-queue.ts";

const DEFAULT_MAX_BUFFER_BYTES = 64_000_000;
const LARGEST_REQUEST_BYTES = 256 * 1024;
const SMALLEST_REQUEST_BYTES = 8 * 1024;
/** Browsers let requests outlive a page if they hold 64 KiB in all. */
const KEEPALIVE_BYTES = 60_000;
const REQUEST_TIMEOUT_MS = 15_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 4000;
const DEFAULT_CLOSE_TIMEOUT_MS = 10_000;
/** A server that runs for weeks must not keep every match that it could not send. */
const RETRY_AFTER_CLOSE_MS = 10 * 60_000;

export interface UploadOptions {
  /** The same on all peers of a match. It names the folder. */
  match: string | number;
  /** Names the file. */
  peer: string | number;
  /** The collector's token, unless the address holds it. */
  token?: string;
  /** Sends nothing unless the game calls `flagDesync` or a step throws. Then it sends the run from its start. */
  hold?: boolean;
  /** The recording stops when this many bytes wait to be sent. 64 MB if absent. */
  maxBufferBytes?: number;
  /** How long ticks are gathered before they are sent. A second if absent, and at most. */
  batchIntervalMs?: number;
  /** `finish()` stops waiting when nothing has got through for this long. Ten seconds if absent. */
  closeTimeoutMs?: number;
  /** Told once if a part of the recording will not arrive, as the recording's `onSinkError` is. */
  onError?(error: Error): void;
}

export interface UploadSink {
  /** What the collector has confirmed. */
  readonly sentBytes: number;
  readonly bufferedBytes: number;
  /** Why the last request failed, until one succeeds. */
  readonly retryReason: string | undefined;
  readonly batchIntervalMs?: number;
  write(bytes: Uint8Array): void;
  close(): Promise<void>;
  /** Ends `hold` for a reason of the game's own, such as a player's bug report. Call it before `finish()`. */
  release(): void;
  onRecordingStart(control: SinkControl): void;
  onDesyncOrThrow(): void;
}

type Timer = ReturnType<typeof setTimeout>;

/** A timer that does not keep a Node process alive. */
function backgroundTimer(callback: () => void, delayMs: number): Timer {
  const timer = setTimeout(callback, delayMs);
  (timer as { unref?(): void }).unref?.();
  return timer;
}

/** Node's `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function reasonOf(error: unknown): string {
  const { message, cause } = error as Error;
  return (cause as Error | undefined)?.message || message;
}

function addressOf(url: string | URL, { match, peer, token }: UploadOptions): URL {
  for (const [option, name] of Object.entries({ match, peer })) {
    if (name === "" || (typeof name !== "string" && typeof name !== "number"))
      throw new Error(`its option \`${option}\` must be a name or a number`);
  }
  // A request resolves the address against the page's.
  const address = new URL(new Request(url).url);
  if (!/^https?:$/.test(address.protocol)) throw new Error("its address must start with http:// or https://");
  const words = crypto.getRandomValues(new Uint32Array(4));
  const upload = Array.from(words, (word) => word.toString(16).padStart(8, "0")).join("");
  for (const [key, value] of Object.entries({ match, peer, upload, token }))
    if (value !== undefined) address.searchParams.set(key, String(value));
  return address;
}

/** Its methods are fields, so that they work in a sink that wraps or spreads this one. */
class Upload implements UploadSink {
  retryReason: string | undefined;
  readonly batchIntervalMs: number | undefined;
  readonly #options: UploadOptions;
  readonly #queue = new ByteQueue();
  readonly #pageListeners = new AbortController();
  readonly #address: URL | undefined;
  #control: SinkControl | undefined;
  /** The first reason why a part will not arrive. Nothing more is taken after it. */
  #error: Error | undefined;
  #isHeld: boolean;
  #isSending = false;
  #isPageClosing = false;
  #sentBytes = 0;
  #keepaliveEndOffset = 0;
  #request: AbortController | undefined;
  #closing: Promise<void> | undefined;
  #onProgress: (() => void) | undefined;
  #retryNow: (() => void) | undefined;

  constructor(url: string | URL, options: UploadOptions) {
    this.#options = { ...options };
    this.#isHeld = this.#options.hold ?? false;
    this.batchIntervalMs = this.#options.batchIntervalMs;
    try {
      this.#address = addressOf(url, this.#options);
    } catch (error) {
      this.retryReason = `uploadSink cannot send to "${String(url)}": ${(error as Error).message}`;
    }
  }

  get sentBytes(): number {
    return this.#sentBytes;
  }

  get bufferedBytes(): number {
    return this.#queue.byteLength;
  }

  readonly onRecordingStart = (control: SinkControl): void => {
    this.#control = control;
  };

  readonly onDesyncOrThrow = (): void => {
    this.release();
  };

  readonly release = (): void => {
    this.#isHeld = false;
    this.#send();
  };

  readonly write = (bytes: Uint8Array): void => {
    if (this.#error || this.#closing) return;
    if (!this.#address) return this.#fail(this.retryReason!);
    if (this.#queue.endOffset === 0) this.#watchPage();
    const { maxBufferBytes = DEFAULT_MAX_BUFFER_BYTES } = this.#options;
    const room = maxBufferBytes - this.#queue.byteLength;
    this.#queue.push(bytes.subarray(0, room));
    this.#send();
    if (bytes.length <= room) return;
    const reason = this.#isHeld
      ? "the option `hold` is keeping the recording in memory"
      : (this.retryReason ?? "the recording grows faster than it can be sent");
    this.#fail(`The upload's buffer of ${maxBufferBytes} bytes is full (${reason})`);
  };

  readonly close = (): Promise<void> => {
    return (this.#closing ??= this.#close());
  };

  async #close(): Promise<void> {
    if (this.#isHeld) this.#discard();
    this.#retryNow?.();
    const { closeTimeoutMs = DEFAULT_CLOSE_TIMEOUT_MS } = this.#options;
    while (this.#queue.byteLength > 0) {
      if (await this.#progressWithin(closeTimeoutMs)) continue;
      this.#fail(
        `Its last ${this.#queue.byteLength} bytes have not reached the collector ` +
          `(${this.retryReason ?? "it does not answer"}). The upload will be retried for ten more minutes, if the program keeps running`,
      );
      this.#request?.abort();
      backgroundTimer(() => this.#discard(), RETRY_AFTER_CLOSE_MS);
      return;
    }
    this.#pageListeners.abort();
  }

  /** Its timer is what keeps a Node process alive between retries. */
  #progressWithin(timeoutMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(timeoutMs, RETRY_AFTER_CLOSE_MS), false);
      this.#onProgress = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
  }

  #watchPage(): void {
    if (typeof document === "undefined" || typeof addEventListener === "undefined") return;
    const { signal } = this.#pageListeners;
    // A phone may end a hidden page without another event.
    const onVisibilityChange = (): void => {
      if (!document.hidden || this.#isHeld) return;
      this.#control?.flush();
      this.#sendWithKeepalive();
    };
    const onPageHide = ({ persisted }: PageTransitionEvent): void => {
      if (this.#isHeld) return;
      // A page that the browser keeps for its Back button may go on with the run.
      if (persisted) this.#control?.flush();
      else this.#control?.finish();
      this.#isPageClosing = !persisted;
      this.#sendWithKeepalive();
    };
    document.addEventListener("visibilitychange", onVisibilityChange, { signal });
    addEventListener("pagehide", onPageHide, { signal });
  }

  /** It repeats what a request under way holds, since that one dies with the page. */
  #sendWithKeepalive(): void {
    const { startOffset, endOffset } = this.#queue;
    const keepaliveEndOffset = Math.min(endOffset, startOffset + KEEPALIVE_BYTES);
    if (keepaliveEndOffset <= Math.max(startOffset, this.#keepaliveEndOffset)) return;
    this.#keepaliveEndOffset = keepaliveEndOffset;
    this.#post(KEEPALIVE_BYTES, { keepalive: true }).catch(() => (this.#keepaliveEndOffset = 0));
  }

  #send(): void {
    if (this.#isHeld) return;
    if (this.#isPageClosing) return this.#sendWithKeepalive();
    if (this.#isSending) return;
    this.#isSending = true;
    // The game's step does not pay for the request.
    queueMicrotask(() => void this.#sendAll());
  }

  async #sendAll(): Promise<void> {
    // Peers that lost one collector together must not all come back at once. Math.random may be the game's own.
    const spread = 1 - parseInt(this.#address?.searchParams.get("upload")?.slice(0, 2) ?? "0", 16) / 512;
    let requestBytes = LARGEST_REQUEST_BYTES;
    for (let retryMs = FIRST_RETRY_MS; this.#queue.byteLength > 0;) {
      try {
        // An empty request finds out cheaply whether the collector is back, and how much of a cut request it got.
        if (this.retryReason !== undefined) await this.#postWithTimeout(0);
        if (this.#queue.byteLength > 0) await this.#postWithTimeout(requestBytes);
        this.retryReason = undefined;
        retryMs = FIRST_RETRY_MS;
        requestBytes = Math.min(requestBytes + SMALLEST_REQUEST_BYTES, LARGEST_REQUEST_BYTES);
      } catch (error) {
        this.retryReason = reasonOf(error);
        // A proxy passes on only whole requests, so one that is too large for it or for a slow link never gets anywhere.
        requestBytes = Math.max(requestBytes >> 1, SMALLEST_REQUEST_BYTES);
        await new Promise<void>((resolve) => backgroundTimer((this.#retryNow = resolve), retryMs * spread));
        retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
      }
    }
    this.#isSending = false;
    if (this.#closing) this.#pageListeners.abort();
  }

  async #postWithTimeout(maxBytes: number): Promise<void> {
    const request = (this.#request = new AbortController());
    const timer = backgroundTimer(() => request.abort(new Error("it does not answer")), REQUEST_TIMEOUT_MS);
    try {
      await this.#post(maxBytes, { signal: request.signal });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Rejects if it is worth another try. */
  async #post(maxBytes: number, init: RequestInit): Promise<void> {
    const offset = this.#queue.startOffset;
    const body = this.#queue.peek(maxBytes);
    const address = new URL(this.#address!);
    address.searchParams.set("offset", String(offset));
    const response = await fetch(address, { ...init, method: "POST", body, priority: "low" });
    // A proxy or a hotel's login page may answer in the collector's place.
    const { size, refusal, retry } = Object(await response.json().catch(() => undefined));
    if (response.ok && Number.isInteger(size) && size >= offset + body.length) {
      if (size <= this.#queue.startOffset) return;
      this.#queue.dropBefore(size);
      this.#sentBytes = size;
      this.#onProgress?.();
    } else if (typeof refusal !== "string") {
      throw new Error(`the response, with status ${response.status}, did not come from a Retick collector`);
    } else if (retry) {
      throw new Error(refusal);
    } else {
      this.#fail(`The collector refused the upload. ${refusal}`);
      this.#discard();
    }
  }

  #discard(): void {
    this.#queue.dropBefore(Infinity);
    this.#pageListeners.abort();
    this.#onProgress?.();
  }

  #fail(reason: string): void {
    if (this.#error) return;
    const error = (this.#error = new Error(reason));
    const { onError } = this.#options;
    if (!onError && !this.#control) console.error(`retick: ${reason}`);
    try {
      onError?.(error);
    } catch (thrown) {
      console.error(thrown);
    }
    this.#control?.stop(error);
  }
}

/**
 * A sink that sends a recording to `retick collect`, or to a server with `collectHandler`, as the game runs. It works
 * in a page, a worker and Node, and never throws: trouble goes to the recording's `onSinkError`.
 *
 *     const sink = uploadSink("http://127.0.0.1:4700", { match: room.id, peer: player.name });
 *     const run = await startRecording(simulation, { sink });
 */
export function uploadSink(url: string | URL, options: UploadOptions): UploadSink {
  return new Upload(url, options);
}
