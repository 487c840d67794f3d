import { create } from "zustand";

export const TABS = {
  cause: "Cause",
  write: "Last write",
  watches: "Watches",
  table: "Table",
  inputs: "Inputs",
  events: "Events",
  console: "Console",
  bookmarks: "Bookmarks",
} as const;

export type TabId = keyof typeof TABS;
export type Theme = "light" | "dark";

export interface Preferences {
  theme: Theme;
  tab: TabId;
  /** The panes' shares, by the id of their split. */
  layouts: Record<string, Record<string, number> | undefined>;
  layoutResetCount: number;
  ghost: boolean;
  trail: boolean;
}

/** Kept between launches. */
export const usePreferences = create<Preferences>(() => ({
  theme: matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark",
  tab: "events",
  layouts: {},
  layoutResetCount: 0,
  ghost: false,
  trail: true,
}));

export const showTab = (tab: TabId): void => usePreferences.setState({ tab });

export type DialogId = "palette" | "shortcuts" | "until" | "branch" | "record" | "bookmark" | "diffSettings";

export interface Toast {
  id: number;
  tone: "info" | "error";
  text: string;
}

interface OverlaysState {
  dialog?: DialogId;
  /** Where the selected field's menu is open, in the window's pixels. */
  fieldMenu?: { x: number; y: number };
  toasts: Toast[];
}

export const useOverlays = create<OverlaysState>(() => ({ toasts: [] }));

export const openDialog = (dialog: DialogId): void => useOverlays.setState({ dialog });
export const closeDialog = (): void => useOverlays.setState({ dialog: undefined });

const INFO_TOAST_MS = 5000;
const MAX_TOASTS = 3;
let nextToastId = 0;

export function dismissToast(id: number): void {
  useOverlays.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

/** An error stays until it is dismissed. */
export function toast(text: string, tone: Toast["tone"] = "info"): number {
  const id = nextToastId++;
  useOverlays.setState(({ toasts }) => ({
    toasts: [
      ...toasts.filter((other) => other.tone === "error" && other.text !== text),
      { id, tone, text },
    ].slice(-MAX_TOASTS),
  }));
  if (tone === "info") setTimeout(() => dismissToast(id), INFO_TOAST_MS);
  return id;
}
