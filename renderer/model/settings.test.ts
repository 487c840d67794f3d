import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readBookmarks, readGameNotes, readPreferences } from "./settings.ts";

const DEFAULT_PREFERENCES = { tab: "events", layouts: {}, ghost: false, trail: true };

test.each([[undefined], [null], [7], ["text"], [[null]]])("%j stands for nothing stored", (stored) => {
  expect(readPreferences(stored)).toEqual(DEFAULT_PREFERENCES);
  expect(readGameNotes(stored)).toEqual({ watches: [], diffSettings: { tolerance: 0, ignore: [] } });
  expect(readBookmarks(stored)).toEqual({ bookmarks: [] });
});

test("a value that does not fit costs no other", () => {
  const watch = { expression: "hp", plotted: true };
  const bookmark = { tick: 4, note: "here" };
  const pair = { "pair-first": 40, "pair-second": 60 };
  const layouts = { pair, diff: { a: "wide" }, tools: { a: 100 } };
  expect(readPreferences({ theme: "sepia", tab: "toString", ghost: true, layouts })).toEqual({
    ...DEFAULT_PREFERENCES,
    ghost: true,
    layouts: { pair },
  });
  const diffSettings = { tolerance: -1, ignore: ["hp", 4] };
  expect(readGameNotes({ watches: [null, watch, "hp"], diffSettings })).toEqual({
    watches: [watch],
    diffSettings: { tolerance: 0, ignore: ["hp"] },
  });
  expect(readBookmarks({ bookmarks: [{ tick: "4" }, bookmark] })).toEqual({ bookmarks: [bookmark] });
});

test("the first release's settings are read whole", () => {
  const folder = new URL("../../compatibility/settings-1/", import.meta.url);
  const settings = readdirSync(folder).map((name) => JSON.parse(readFileSync(new URL(name, folder), "utf8")));
  const valueOf = (prefix: string) => settings.find(({ key }) => key.startsWith(`page:${prefix}`)).value;
  const { layoutResetCount: _count, ...preferences } = valueOf("preferences");
  expect(readPreferences(valueOf("preferences"))).toEqual(preferences);
  expect(readGameNotes(valueOf("game"))).toEqual(valueOf("game"));
  expect(readBookmarks(valueOf("bookmarks"))).toEqual(valueOf("bookmarks"));
});
