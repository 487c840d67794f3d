/** Keeps the work that nobody asked for from crowding out the work that somebody is waiting for. */
export class JobQueue {
  /** The queue of each running job; undefined for one that was asked for. */
  readonly #running: (string | undefined)[] = [];
  readonly #waiting = new Set<() => void>();

  /**
   * Resolves when a job may start, with the function to call at its end. A job without a queue starts at once.
   * The others wait for those, and take turns within their queue.
   */
  async admit(queue: string | undefined): Promise<() => void> {
    while (queue !== undefined && this.#running.some((other) => other === undefined || other === queue)) {
      await new Promise<void>((resolve) => this.#waiting.add(resolve));
    }
    this.#running.push(queue);
    return () => {
      this.#running.splice(this.#running.indexOf(queue), 1);
      // After a pause, since one answer often starts the next question.
      setTimeout(() => {
        for (const wake of this.#waiting) wake();
        this.#waiting.clear();
      });
    };
  }
}
