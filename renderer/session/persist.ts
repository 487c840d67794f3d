import type { StoreApi } from "zustand";
import { host } from "../host/index.ts";
import { useBookmarks, useGameNotes } from "../stores/notes.ts";
import { openRuns, useRuns } from "../stores/runs.ts";
import { TABS, usePreferences } from "../stores/workspace.ts";
import { replaceable, reportErrors } from "./jobs.ts";
import { watchKeys } from "./watch-keys.ts";

/** Those saved values that still have the shape of the store's own, since a settings file may hold anything. */
function fitting<State extends object>(initial: State, saved: unknown): Partial<State> {
  const entries = Object.entries(typeof saved === "object" && saved !== null ? saved : {});
  const shapeOf = (value: unknown): string => Object.prototype.toString.call(value);
  return Object.fromEntries(
    entries.filter(([key, value]) => shapeOf(value) === shapeOf(initial[key as keyof State])),
  ) as Partial<State>;
}

/** Loads a store from a setting, and saves its changes there until the signal aborts. */
async function keep<State extends object>(
  store: StoreApi<State>,
  key: string | undefined,
  signal?: AbortSignal,
): Promise<void> {
  store.setState(store.getInitialState(), true);
  if (key === undefined) return;
  const saved = await host.loadSetting(key).catch(() => undefined);
  if (signal?.aborted) return;
  store.setState(fitting(store.getInitialState(), saved));
  const stop = store.subscribe((state) => void reportErrors(() => host.saveSetting(key, state)));
  signal?.addEventListener("abort", stop);
}

export async function keepPreferences(): Promise<void> {
  const applyTheme = (): void =>
    void (document.documentElement.dataset.theme = usePreferences.getState().theme);
  usePreferences.subscribe(applyTheme);
  await keep(usePreferences, "preferences");
  if (!Object.hasOwn(TABS, usePreferences.getState().tab)) usePreferences.setState({ tab: "events" });
  applyTheme();
}

/** Notes live in the app's settings, never in a replay. */
export function keepNotes(): void {
  const follow = <State extends object>(
    store: StoreApi<State>,
    prefix: string,
    field: "name" | "identity",
  ): void => {
    const keeping = replaceable();
    const owner = (): string | undefined => openRuns().at(0)?.info[field];
    watchKeys(
      [useRuns],
      () => [owner()],
      () => void keep(store, owner() && `${prefix} ${owner()}`, keeping()),
    );
  };
  follow(useGameNotes, "game", "name");
  follow(useBookmarks, "bookmarks", "identity");
}
