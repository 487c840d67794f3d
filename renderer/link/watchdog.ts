/**
 * Calls back after some seconds without a reset, and again each time that the silence has tripled. It counts timer calls, not the clock's time, so that a machine's
 * sleep is not taken for a hang.
 */
export class Watchdog {
  readonly #limitSeconds: number;
  readonly #onTimeout: (silentSeconds: number) => void;
  #silentSeconds = 0;
  #timeoutCount = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(limitSeconds: number, onTimeout: (silentSeconds: number) => void) {
    this.#limitSeconds = limitSeconds;
    this.#onTimeout = onTimeout;
  }

  start(): void {
    this.#timer ??= setInterval(() => {
      if (++this.#silentSeconds < this.#limitSeconds * 3 ** this.#timeoutCount) return;
      this.#timeoutCount++;
      this.#onTimeout(this.#silentSeconds);
    }, 1000);
  }

  reset(): void {
    this.#silentSeconds = this.#timeoutCount = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.reset();
  }
}
