import type { ConsoleMessage } from "../../protocol/logs.ts";

/** The messages of a run's log lines, by the key of each. They arrive in batches, in no order. */
export class LoggedValues {
  /** Changes with the messages. */
  revision = 0;
  readonly #batches = new Map<string, ConsoleMessage[][]>();

  add(key: string, messages: ConsoleMessage[]): void {
    if (!this.#batches.get(key)?.push(messages)) this.#batches.set(key, [messages]);
    this.revision++;
  }

  remove(key: string): void {
    this.#batches.delete(key);
    this.revision++;
  }

  all(): ConsoleMessage[] {
    return [...this.#batches.values()].flat(2);
  }

  inTick(key: string, tick: number): ConsoleMessage[] {
    const batch = this.#batches
      .get(key)
      ?.find((messages) => messages[0].tick <= tick && tick <= messages.at(-1)!.tick);
    return batch?.filter((message) => message.tick === tick) ?? [];
  }
}

/** A reader serves one run. */
export const loggedValues = new LoggedValues();
