import { Refusal } from "./refusal.ts";

const BURST_SECONDS = 2;
const MAX_REQUESTS_PER_SECOND = 2000;
const MAX_SENDERS = 10_000;

/** A leaky bucket for each sender, kept as the time at which it will be empty. */
export class RateLimit {
  readonly #bytesPerSecond: number;
  /** In the order of their last use. */
  readonly #emptyAtMs = new Map<string, number>();

  constructor(bytesPerSecond: number) {
    this.#bytesPerSecond = bytesPerSecond;
  }

  /** A request costs something even if it is empty. */
  admitRequest(sender: string): void {
    this.check(sender);
    this.#fill(sender, 1 / MAX_REQUESTS_PER_SECOND);
  }

  check(sender: string): void {
    if ((this.#emptyAtMs.get(sender) ?? 0) - performance.now() >= BURST_SECONDS * 1000)
      throw new Refusal(429, "The sender has exceeded the rate limit, and must wait.", { retry: true });
  }

  charge(sender: string, byteCount: number): void {
    this.#fill(sender, byteCount / this.#bytesPerSecond);
  }

  #fill(sender: string, seconds: number): void {
    const fromMs = Math.max(performance.now(), this.#emptyAtMs.get(sender) ?? 0);
    this.#emptyAtMs.delete(sender);
    this.#emptyAtMs.set(sender, fromMs + 1000 * seconds);
    if (this.#emptyAtMs.size > MAX_SENDERS) this.#emptyAtMs.delete(this.#emptyAtMs.keys().next().value!);
  }
}
