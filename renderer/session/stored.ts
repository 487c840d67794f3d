// What is kept between launches. Every later release must read these keys and shapes: `compatibility/settings-1/`
// has a sample. A value that does not fit is left out, and costs no other.
import { isFlag, isListOf, isShaped, isText } from "../../host/calls.ts";
import type { DiffSettings, RunInfo } from "../protocol/views.ts";
import type { Bookmark, GameNotes, Watch } from "../stores/notes.ts";
import { TABS, type Preferences, type TabId } from "../stores/workspace.ts";

export const PREFERENCES_KEY = "preferences";
export const gameKey = ({ name }: RunInfo): string => `game ${name}`;
export const bookmarksKey = ({ identity }: RunInfo): string => `bookmarks ${identity}`;

const isSize = (value: unknown): value is number => Number.isFinite(value) && Number(value) >= 0;
const isTick = (value: unknown): value is number => Number.isSafeInteger(value);
const isTab = (value: unknown): value is TabId => isText(value) && Object.hasOwn(TABS, value);
const isWatch = isShaped<Watch>({ expression: isText, plotted: isFlag });
const isBookmark = isShaped<Bookmark>({ tick: isTick, note: isText });
const isDiffSettings = isShaped<DiffSettings>({ tolerance: isSize, ignore: isListOf(isText) });

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === "object" ? { ...value } : {});
const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function isLayout(value: unknown): boolean {
  const shares = Object.values(fieldsOf(value));
  return shares.length === 2 && shares.every(isSize);
}

export function readPreferences(stored: unknown): Partial<Preferences> {
  const { theme, tab, layouts, ghost, trail } = fieldsOf(stored);
  const soundLayouts = Object.entries(fieldsOf(layouts)).filter(([, layout]) => isLayout(layout));
  return {
    ...((theme === "light" || theme === "dark") && { theme }),
    ...(isTab(tab) && { tab }),
    ...(isFlag(ghost) && { ghost }),
    ...(isFlag(trail) && { trail }),
    layouts: Object.fromEntries(soundLayouts) as Preferences["layouts"],
  };
}

export function readGameNotes(stored: unknown): Partial<GameNotes> {
  const { watches, diffSettings } = fieldsOf(stored);
  return { watches: itemsOf(watches).filter(isWatch), ...(isDiffSettings(diffSettings) && { diffSettings }) };
}

export function readBookmarks(stored: unknown): { bookmarks: Bookmark[] } {
  return { bookmarks: itemsOf(fieldsOf(stored).bookmarks).filter(isBookmark) };
}
