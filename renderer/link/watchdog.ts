/**
 * Calls back after some seconds without a reset. It counts timer calls, not the clock's time, so that a machine's
 * sleep is not taken for a hang.
 */
export class Watchdog {
  readonly #limitSeconds: number;
  readonly #onTimeout: () => void;
  #silentSeconds = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(limitSeconds: number, onTimeout: () => void) {
    this.#limitSeconds = limitSeconds;
    this.#onTimeout = onTimeout;
  }

  start(): void {
    this.#timer ??= setInterval(() => {
      if (++this.#silentSeconds < this.#limitSeconds) return;
      this.stop();
      this.#onTimeout();
    }, 1000);
  }

  reset(): void {
    this.#silentSeconds = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.reset();
  }
}
