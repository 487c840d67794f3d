import { Part } from "./part.ts";
import type { Session } from "./session.ts";

type Own = "environment" | "toasts";

/** A part whose state is one of the host's settings. */
export abstract class StoredPart<State extends object, Needs extends keyof Session = never> extends Part<
  State,
  Needs | Own
> {
  readonly #read: (stored: unknown) => State;
  #key: string | undefined;
  /** Until the setting has been read, saving would overwrite it. */
  #isLoaded = false;

  /** `read` gives the defaults for `undefined`. */
  constructor(session: Pick<Session, Needs | Own>, read: (stored: unknown) => State) {
    super(session, read(undefined));
    this.#read = read;
  }

  /** Loads what another window has saved, which the next change here would otherwise overwrite. */
  async reload(): Promise<void> {
    const [key, before] = [this.#key, this.state];
    const stored = key === undefined ? undefined : await this.#load(key);
    if (!stored || key !== this.#key || this.state !== before) return;
    const saved = this.#read(stored);
    if (JSON.stringify(saved) !== JSON.stringify(before)) this.set(saved);
  }

  /** Switches to the setting of this key, or to none. */
  protected async useKey(key: string | undefined): Promise<void> {
    if (key === this.#key) return;
    this.#key = key;
    this.#isLoaded = false;
    this.reset();
    if (key === undefined) return;
    const stored = (await this.#load(key)) ?? (await this.loadEarlier().catch(() => undefined));
    if (key !== this.#key) return;
    this.#isLoaded = true;
    this.set(this.#read(stored));
  }

  protected save(change: Partial<State>): void {
    this.set(change);
    const { environment, toasts } = this.session;
    const key = this.#key;
    if (key !== undefined && this.#isLoaded)
      void toasts.reportErrors(() => environment.host.saveSetting(key, this.state));
  }

  /** Saves the state under another key too. */
  protected async copyTo(key: string): Promise<void> {
    if (this.#isLoaded) await this.session.environment.host.saveSetting(key, this.state);
  }

  /** The value to use if the setting has never been saved. */
  protected async loadEarlier(): Promise<unknown> {
    return undefined;
  }

  #load(key: string): Promise<unknown> {
    return this.session.environment.host.loadSetting(key).catch(() => undefined);
  }
}
