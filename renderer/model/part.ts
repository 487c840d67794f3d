import { shallow } from "zustand/vanilla/shallow";
import { createStore, type StoreApi } from "zustand/vanilla";
import type { Session } from "./session.ts";

/**
 * One concern of the session. Anyone can read its state and subscribe to it, but only its own methods change it.
 * `Needs` names the other members of the session that it uses.
 */
export abstract class Part<State extends object, Needs extends keyof Session = never> {
  readonly subscribe: StoreApi<State>["subscribe"];
  protected readonly session: Pick<Session, Needs>;
  readonly #store: StoreApi<State>;

  constructor(session: Pick<Session, Needs>, initial: State) {
    this.session = session;
    this.#store = createStore(() => initial);
    this.subscribe = this.#store.subscribe;
  }

  get state(): Readonly<State> {
    return this.#store.getState();
  }

  /** Resolves at the next change of the state, or when the signal aborts. */
  changed(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        unsubscribe();
        signal?.removeEventListener("abort", finish);
        resolve();
      };
      const unsubscribe = this.subscribe(finish);
      signal?.addEventListener("abort", finish);
    });
  }

  protected set(change: Partial<State>): void {
    this.#store.setState(change);
  }

  /** Goes back to the initial state, apart from `kept`. */
  protected reset(kept: Partial<State> = {}): void {
    this.#store.setState({ ...this.#store.getInitialState(), ...kept }, true);
  }
}

/** Calls the listener whenever a change in one of the parts changes one of the values. */
export function onChange(
  parts: { subscribe(listener: () => void): unknown }[],
  valuesOf: () => unknown[],
  listener: () => void,
): void {
  let values = valuesOf();
  function check(): void {
    const next = valuesOf();
    if (shallow(values, next)) return;
    values = next;
    listener();
  }
  for (const part of parts) part.subscribe(check);
}

/** For work of which only the latest counts: each call aborts the signal that the last call gave. */
export function latestOnly(): () => AbortSignal {
  let current: AbortController | undefined;
  return () => {
    current?.abort();
    current = new AbortController();
    return current.signal;
  };
}
