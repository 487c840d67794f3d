// What is kept between launches. Every later release must read these keys and shapes: `compatibility/settings-1/`
// has a sample. A value that does not fit is left out, and costs no other.
import * as v from "valibot";
import type { RunInfo } from "../protocol/views.ts";
import type { Bookmark, GameNotes } from "../stores/notes.ts";
import { TABS, type Preferences, type TabId } from "../stores/workspace.ts";

export const PREFERENCES_KEY = "preferences";
export const gameKey = ({ name }: RunInfo): string => `game ${name}`;
export const bookmarksKey = ({ identity }: RunInfo): string => `bookmarks ${identity}`;

const Size = v.pipe(v.number(), v.finite(), v.minValue(0));
const WatchSchema = v.object({ expression: v.string(), plotted: v.boolean() });
const BookmarkSchema = v.object({ tick: v.pipe(v.number(), v.safeInteger()), note: v.string() });
const DiffSettingsSchema = v.object({ tolerance: Size, ignore: v.array(v.string()) });
const LayoutSchema = v.pipe(v.record(v.string(), Size), v.entries(2));
const TabSchema = v.picklist(Object.keys(TABS) as TabId[]);

const fieldsOf = v.parser(v.fallback(v.record(v.string(), v.unknown()), {}));

function itemsThatFit<Item>(schema: v.GenericSchema<Item>, stored: unknown): Item[] {
  return Array.isArray(stored) ? stored.filter((item) => v.is(schema, item)) : [];
}

export function readPreferences(stored: unknown): Partial<Preferences> {
  const { theme, tab, layouts, ghost, trail } = fieldsOf(stored);
  const soundLayouts = Object.entries(fieldsOf(layouts)).filter(([, layout]) => v.is(LayoutSchema, layout));
  return {
    ...(v.is(v.picklist(["light", "dark"]), theme) && { theme }),
    ...(v.is(TabSchema, tab) && { tab }),
    ...(v.is(v.boolean(), ghost) && { ghost }),
    ...(v.is(v.boolean(), trail) && { trail }),
    layouts: Object.fromEntries(soundLayouts) as Preferences["layouts"],
  };
}

export function readGameNotes(stored: unknown): Partial<GameNotes> {
  const { watches, diffSettings } = fieldsOf(stored);
  return {
    watches: itemsThatFit(WatchSchema, watches),
    ...(v.is(DiffSettingsSchema, diffSettings) && { diffSettings }),
  };
}

export function readBookmarks(stored: unknown): { bookmarks: Bookmark[] } {
  return { bookmarks: itemsThatFit(BookmarkSchema, fieldsOf(stored).bookmarks) };
}
