import type { StoreApi } from "zustand";
import { host } from "../host/index.ts";
import type { RunInfo } from "../protocol/views.ts";
import { useBookmarks, useGameNotes } from "../stores/notes.ts";
import { openRuns, useRuns } from "../stores/runs.ts";
import { usePreferences } from "../stores/workspace.ts";
import { replaceable, reportErrors } from "./jobs.ts";
import {
  bookmarksKey,
  gameKey,
  PREFERENCES_KEY,
  readBookmarks,
  readGameNotes,
  readPreferences,
} from "./stored.ts";
import { watchKeys } from "./watch-keys.ts";

type Reader<State> = (stored: unknown) => Partial<State>;

/** Loads a store from a setting, and saves its changes there until the signal aborts. */
async function keep<State extends object>(
  store: StoreApi<State>,
  read: Reader<State>,
  key: string | undefined,
  signal?: AbortSignal,
): Promise<void> {
  store.setState(store.getInitialState(), true);
  if (key === undefined) return;
  const stored = await host.loadSetting(key).catch(() => undefined);
  if (signal?.aborted) return;
  store.setState(read(stored));
  const stop = store.subscribe((state) => void reportErrors(() => host.saveSetting(key, state)));
  signal?.addEventListener("abort", stop);
  if (signal) addEventListener("focus", () => void catchUp(store, read, key, signal), { signal });
}

/** Takes in what another window has saved meanwhile, which the next change here would otherwise overwrite. */
async function catchUp<State extends object>(
  store: StoreApi<State>,
  read: Reader<State>,
  key: string,
  signal: AbortSignal,
): Promise<void> {
  const before = store.getState();
  const stored = await host.loadSetting(key).catch(() => undefined);
  const saved = { ...before, ...read(stored) };
  const isCurrent = Boolean(stored) && !signal.aborted && store.getState() === before;
  if (isCurrent && JSON.stringify(saved) !== JSON.stringify(before)) store.setState(saved);
}

export async function keepPreferences(): Promise<void> {
  usePreferences.subscribe(({ theme }) => (document.documentElement.dataset.theme = theme));
  await keep(usePreferences, readPreferences, PREFERENCES_KEY);
}

function keepForFirstRun<State extends object>(
  store: StoreApi<State>,
  read: Reader<State>,
  keyOf: (info: RunInfo) => string,
): void {
  const keeping = replaceable();
  const key = (): string | undefined => openRuns().map(({ info }) => keyOf(info))[0];
  watchKeys(
    [useRuns],
    () => [key()],
    () => void keep(store, read, key(), keeping()),
  );
}

/** Notes live in the app's settings, never in a replay. */
export function keepNotes(): void {
  keepForFirstRun(useGameNotes, readGameNotes, gameKey);
  keepForFirstRun(useBookmarks, readBookmarks, bookmarksKey);
}
