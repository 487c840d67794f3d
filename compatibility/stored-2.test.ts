// The second release's app, build plugin and collector wrote these files; only the path in the note of a build was made
// relative. Never make them again.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Replay } from "retick";
import { collectHandler, openReplayFile } from "retick/node";
import { Scratch } from "../cli/testing/scratch.ts";
import { bookmarksKey, gameKey, PREFERENCES_KEY } from "../renderer/model/settings.ts";
import { readBookmarks, readGameNotes, readPreferences } from "../renderer/model/settings.ts";
import { identify } from "../renderer/worker/reader/identity.ts";
import { isOwnBuild } from "../toolchain/bundle/index.ts";
import { serve } from "../toolchain/collector/testing/servers.ts";

const scratch = new Scratch();
const frozen = (...names: string[]): string => join(import.meta.dirname, ...names);
const openFrozen = (name: string) => Replay.open(readFileSync(frozen("format-2", `${name}.replay`)));
afterEach(() => void vi.unstubAllEnvs());

test("the app finds a replay's bookmarks, log lines and preferences, and reads them whole", async () => {
  const stored = new Map(
    readdirSync(frozen("settings-2")).map((name) => {
      const { key, value } = JSON.parse(readFileSync(frozen("settings-2", name), "utf8"));
      return [key, value];
    }),
  );
  const replay = await openFrozen("any-state");
  const valueOf = (key: string) => stored.get(`page:${key}`);
  const notes = valueOf(gameKey(replay.header));
  const { layoutResetCount: _count, ...preferences } = valueOf(PREFERENCES_KEY);

  expect(readBookmarks(valueOf(bookmarksKey((await identify(replay)).identity)))).toEqual({
    bookmarks: [{ tick: 9, note: "the peer’s desync" }],
  });
  expect(notes).toMatchObject({ logLines: [{ condition: "tick > 10" }], ownPackages: ["dice"] });
  expect(readGameNotes(notes)).toEqual(notes);
  expect(readPreferences(preferences)).toEqual(preferences);
});

test("the user's folder says which code is their own, and where an external build went", async () => {
  vi.stubEnv("RETICK_HOME", frozen("user-folder-2"));
  const { replay, close } = await openReplayFile(frozen("format-2", "external-code.replay"));
  close();
  const replays = [replay, await openFrozen("portable-late-code"), await openFrozen("any-state")];
  const bundles = await Promise.all(replays.map((each) => each.code()));
  expect(bundles.map(({ code }) => isOwnBuild(code))).toEqual([true, true, false]);
});

test("a collector goes on with an upload that the second release began", async () => {
  cpSync(frozen("collected-2"), scratch.path("matches"), { recursive: true });
  const url = await serve(collectHandler(scratch.path("matches")));
  const whole = readFileSync(frozen("format-2", "external-code.replay"));
  const query = new URLSearchParams({
    match: "final #1",
    peer: "Ann Lee",
    upload: "secondupload0000",
    offset: "400",
  });
  const response = await fetch(`${url}?${query}`, { method: "POST", body: whole.subarray(400) });

  expect(await response.json()).toEqual({ size: whole.length });
  expect(readFileSync(scratch.path("matches/final%20%231/Ann%20Lee~2.replay"))).toEqual(whole);
});
