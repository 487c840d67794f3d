/** An answer other than "stored". Its text holds nothing that the sender chose, so it is safe to print. */
export class Refusal extends Error {
  readonly status: number;
  /** Whether the same request may succeed later. */
  readonly retry: boolean;

  constructor(status: number, message: string, { retry = false } = {}) {
    super(message);
    this.status = status;
    this.retry = retry;
  }
}
