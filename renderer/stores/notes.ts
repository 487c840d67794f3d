import { create } from "zustand";
import type { DiffSettings } from "../protocol/views.ts";

export interface Watch {
  expression: string;
  plotted: boolean;
}

export interface Bookmark {
  tick: number;
  note: string;
}

export interface GameNotes {
  watches: Watch[];
  diffSettings: DiffSettings;
}

/** Kept by simulation, so that they come back with every replay of the game. */
export const useGameNotes = create<GameNotes>(() => ({
  watches: [],
  diffSettings: { tolerance: 0, ignore: [] },
}));

/** Kept by recording: that of the first run. */
export const useBookmarks = create<{ bookmarks: Bookmark[] }>(() => ({ bookmarks: [] }));

export function setWatch(watch: Watch): void {
  useGameNotes.setState(({ watches }) => {
    const index = watches.findIndex(({ expression }) => expression === watch.expression);
    return { watches: index < 0 ? [...watches, watch] : watches.with(index, watch) };
  });
}

export function removeWatch(expression: string): void {
  useGameNotes.setState(({ watches }) => ({
    watches: watches.filter((watch) => watch.expression !== expression),
  }));
}

export function removeBookmark(tick: number): void {
  useBookmarks.setState(({ bookmarks }) => ({ bookmarks: bookmarks.filter((mark) => mark.tick !== tick) }));
}

export function setBookmark(bookmark: Bookmark): void {
  useBookmarks.setState(({ bookmarks }) => ({
    bookmarks: [...bookmarks.filter(({ tick }) => tick !== bookmark.tick), bookmark].sort(
      (a, b) => a.tick - b.tick,
    ),
  }));
}
