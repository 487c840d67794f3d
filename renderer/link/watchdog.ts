/** Barks after some seconds without a sign of life. It counts its own beats, so a machine's sleep is no hang. */
export class Watchdog {
  readonly #limitSeconds: number;
  readonly #bark: () => void;
  #silentSeconds = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(limitSeconds: number, bark: () => void) {
    this.#limitSeconds = limitSeconds;
    this.#bark = bark;
  }

  start(): void {
    this.#timer ??= setInterval(() => {
      if (++this.#silentSeconds < this.#limitSeconds) return;
      this.stop();
      this.#bark();
    }, 1000);
  }

  feed(): void {
    this.#silentSeconds = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.feed();
  }
}
