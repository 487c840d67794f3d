import { Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";

const INFO_TOAST_MS = 5000;
const MAX_TOASTS = 3;

/** The file that a toast is about, such as a shown run. The toast names it, and goes when the signal aborts. */
export interface ToastSubject {
  name: string;
  signal: AbortSignal;
}

export interface Toast {
  id: number;
  tone: "info" | "error";
  text: string;
  hasSubject: boolean;
}

export const naming = (name: string, text: string): string =>
  text.includes(name) ? text : `${name}: ${text}`;

export class Toasts extends Part<{ toasts: Toast[] }> {
  #nextId = 0;

  constructor() {
    super({}, { toasts: [] });
  }

  /** It goes after a few seconds, or with the next toast. */
  inform(text: string, subject?: ToastSubject): void {
    const id = this.#add("info", text, subject);
    setTimeout(() => this.dismiss(id), INFO_TOAST_MS);
  }

  /** It stays until it is dismissed or out of date. */
  showError(text: string, subject?: ToastSubject): void {
    this.#add("error", text, subject);
  }

  /** Shows what the action throws, unless it was only cancelled. */
  async reportErrors(action: () => unknown, subject?: ToastSubject): Promise<void> {
    try {
      await action();
    } catch (error) {
      const { code, message } = describeFailure(error);
      if (code !== "cancelled") this.showError(message, subject);
    }
  }

  dismiss(id: number): void {
    this.set({ toasts: this.state.toasts.filter((toast) => toast.id !== id) });
  }

  /** Nothing else ends an error that has no subject, so it goes when the user turns to other files. */
  dismissErrorsWithoutSubject(): void {
    this.set({ toasts: this.state.toasts.filter((toast) => toast.hasSubject || toast.tone === "info") });
  }

  #add(tone: Toast["tone"], message: string, subject: ToastSubject | undefined): number {
    const id = this.#nextId++;
    if (subject?.signal.aborted) return id;
    subject?.signal.addEventListener("abort", () => this.dismiss(id));
    const text = subject ? naming(subject.name, message) : message;
    const errors = this.state.toasts.filter((other) => other.tone === "error" && other.text !== text);
    this.set({ toasts: [...errors, { id, tone, text, hasSubject: Boolean(subject) }].slice(-MAX_TOASTS) });
    return id;
  }
}
