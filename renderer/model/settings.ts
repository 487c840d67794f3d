// What is kept between launches. Every later release must read these keys and shapes: `compatibility/settings-1/`
// has a sample. A value that does not fit is replaced by its default, and does not affect the others.
import * as v from "valibot";
import type { RunInfo } from "../protocol/views.ts";

export const PREFERENCES_KEY = "preferences";
export const gameKey = ({ name }: RunInfo): string => `game ${name}`;
export const bookmarksKey = (identity: string): string => `bookmarks ${identity}`;

export const TABS = {
  match: "Match",
  cause: "Cause",
  write: "Last write",
  watches: "Watches",
  table: "Table",
  inputs: "Inputs",
  events: "Events",
  console: "Console",
  bookmarks: "Bookmarks",
  source: "Source",
  why: "Why",
} as const;

export type TabId = keyof typeof TABS;
export type Theme = "light" | "dark";

const SIZE = v.pipe(v.number(), v.finite(), v.minValue(0));
const WATCH = v.object({ expression: v.string(), plotted: v.boolean() });
const LOG_LINE = v.object({
  file: v.string(),
  line: v.pipe(v.number(), v.safeInteger()),
  lineText: v.optional(v.string()),
  expression: v.string(),
  condition: v.string(),
  plotted: v.boolean(),
});
const BOOKMARK = v.object({ tick: v.pipe(v.number(), v.safeInteger()), note: v.string() });
/** The shares of a split's two panes. */
const LAYOUT = v.pipe(v.record(v.string(), SIZE), v.entries(2));

export type Watch = v.InferOutput<typeof WATCH>;
export type StoredLogLine = v.InferOutput<typeof LOG_LINE>;
export type Bookmark = v.InferOutput<typeof BOOKMARK>;
export type Layout = v.InferOutput<typeof LAYOUT>;

/** The items of a list that fit. */
function itemsThatFit<Item>(item: v.GenericSchema<Item>): v.GenericSchema<unknown, Item[]> {
  const fitting = v.transform((items: unknown[]) => items.filter((candidate) => v.is(item, candidate)));
  return v.fallback(v.pipe(v.array(v.unknown()), fitting), () => []);
}

/** An object whose fields all have fallbacks. Anything else reads as an empty one. */
function fields<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<Entries, undefined>>> {
  const schema = v.object(entries);
  return v.fallback(schema, () => v.parse(schema, {}));
}

const GAME_NOTES = fields({
  watches: itemsThatFit(WATCH),
  logLines: v.optional(itemsThatFit(LOG_LINE)),
  ownPackages: v.optional(itemsThatFit(v.string())),
  diffSettings: fields({ tolerance: v.fallback(SIZE, 0), ignore: itemsThatFit(v.string()) }),
});

const BOOKMARKS = fields({ bookmarks: itemsThatFit(BOOKMARK) });

const PREFERENCES = fields({
  theme: v.fallback(v.optional(v.picklist(["light", "dark"])), undefined),
  tab: v.fallback(v.picklist(Object.keys(TABS) as TabId[]), "events"),
  /** By the id of the split. */
  layouts: v.fallback(v.record(v.string(), v.fallback(v.optional(LAYOUT), undefined)), () => ({})),
  ghost: v.fallback(v.boolean(), false),
  trail: v.fallback(v.boolean(), true),
});

export type StoredGameNotes = v.InferOutput<typeof GAME_NOTES>;
export type StoredBookmarks = v.InferOutput<typeof BOOKMARKS>;
export type StoredPreferences = v.InferOutput<typeof PREFERENCES>;

export const readGameNotes = (stored: unknown): StoredGameNotes => v.parse(GAME_NOTES, stored);
export const readBookmarks = (stored: unknown): StoredBookmarks => v.parse(BOOKMARKS, stored);
export const readPreferences = (stored: unknown): StoredPreferences => v.parse(PREFERENCES, stored);
