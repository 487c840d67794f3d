import { expect, test, vi } from "vitest";
import { readBookmarks, readGameNotes, readPreferences } from "./stored.ts";

vi.hoisted(() => vi.stubGlobal("matchMedia", () => ({ matches: false })));

test.each([[undefined], [null], [7], ["text"], [[null]]])("%j stands for nothing stored", (stored) => {
  expect(readPreferences(stored)).toEqual({ layouts: {} });
  expect(readGameNotes(stored)).toEqual({ watches: [] });
  expect(readBookmarks(stored)).toEqual({ bookmarks: [] });
});

test("a value that does not fit costs no other", () => {
  const [watch, bookmark] = [
    { expression: "hp", plotted: true },
    { tick: 4, note: "here" },
  ];
  const pair = { "pair-first": 40, "pair-second": 60 };
  expect(
    readPreferences({ theme: "sepia", tab: "toString", ghost: true, layouts: { pair, diff: { a: "wide" } } }),
  ).toEqual({ ghost: true, layouts: { pair } });
  expect(readGameNotes({ watches: [null, watch, "hp"], diffSettings: {} })).toEqual({ watches: [watch] });
  expect(readBookmarks({ bookmarks: [{ tick: "4" }, bookmark] })).toEqual({ bookmarks: [bookmark] });
});
