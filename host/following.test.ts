import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { startRecording } from "retick";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { FolderWatch } from "./folder-watch.ts";
import { matchIn } from "./match-folder.ts";
import { OpenFiles } from "./open-files.ts";
import { folderWith } from "./testing/folder.ts";

async function recording(seed: number) {
  const run = await startRecording({ name: "still", init: () => ({}), step() {} }, { seed });
  run.step(null);
  return (await run.finish())!;
}

const [FIRST, SECOND] = [await recording(1), await recording(2)];

describe("an open file", () => {
  function setUp() {
    const path = join(folderWith({}), "run.replay");
    writeFileSync(path, FIRST.subarray(0, -20));
    const files = new OpenFiles();
    onTestFinished(() => files.closeAll());
    const { id } = files.open(path);
    return { path, status: () => files.status(id), read: () => files.read(id, 0, 10_000) };
  }

  it("gives what has been appended", async () => {
    const { path, status, read } = setUp();
    appendFileSync(path, FIRST.subarray(-20));
    expect(await status()).toMatchObject({ size: FIRST.length, isReplaced: false, error: undefined });
    expect(read()).toEqual(FIRST);
  });

  it("is replaced once the new file at its path has a tick, and keeps its own bytes", async () => {
    const { path, status, read } = setUp();
    rmSync(path);
    expect(await status()).toMatchObject({ isReplaced: false, error: undefined });
    writeFileSync(path, SECOND.subarray(0, 30));
    expect(await status()).toMatchObject({ isReplaced: false });
    appendFileSync(path, SECOND.subarray(30));
    expect(await status()).toMatchObject({ isReplaced: true, error: undefined });
    expect(read()).toEqual(FIRST.subarray(0, -20));
  });

  it("is never joined with a longer run that was written over it", async () => {
    const { path, status } = setUp();
    writeFileSync(path, SECOND);
    const error = expect.stringContaining("was changed or cut short");
    expect(await status()).toMatchObject({ size: FIRST.length - 20, isReplaced: true, error });
  });
});

describe("an opened folder", () => {
  function setUp(...names: string[]) {
    const root = folderWith({});
    function write(name: string, bytes: Uint8Array | string = FIRST) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), bytes);
    }
    for (const name of names) write(name);
    const watch = new FolderWatch(root, matchIn(root));
    async function next() {
      const found = await watch.next();
      return found && [found.joinsMatch, ...found.paths.map((path) => relative(root, path))];
    }
    return { root, write, next };
  }

  it("gives each new file of the match once, and a new subfolder as a newer match", async () => {
    const { write, next } = setUp("1/a.replay", "2/a.replay", "2/.uploads");
    expect(await next()).toBeUndefined();
    write("1/late.replay");
    write("2/b.replay");
    write("3/a.replay");
    expect(await next()).toEqual([true, join("2", "b.replay")]);
    expect(await next()).toEqual([false, join("3", "a.replay")]);
    expect(await next()).toBeUndefined();
  });

  it.each([
    ["a folder for each peer", ["ann/run.replay", "bob/run.replay"], ""],
    [
      "the clients apart from the server",
      ["a-server/run.replay", "clients/p1.replay", "clients/p2.replay"],
      "",
    ],
    ["a folder for each team", ["blue/p1.replay", "blue/p2.replay", "red/p3.replay", "red/p4.replay"], ""],
    [
      "a collector's, whose newest has one peer",
      ["1/a.replay", "1/b.replay", "2/a.replay", "2/.uploads"],
      "2",
    ],
    ["a copy without hidden files", ["1/host.replay", "1/b.replay", "2/host.replay", "2/c.replay"], "2"],
  ])("tells the folders of peers from those of matches: %s", (_, names, chosen) => {
    const { root } = setUp(...names);
    const opened = names.filter((name) => name.startsWith(chosen) && name.endsWith(".replay"));
    expect(matchIn(root)).toEqual({
      folder: join(root, chosen),
      paths: opened.map((name) => join(root, name)).sort(),
      otherCount: chosen ? 1 : 0,
    });
  });

  it("adds the folder of a further peer to the match", async () => {
    const { write, next } = setUp("ann/run.replay", "bob/run.replay");
    write("cy/run.replay");
    expect(await next()).toEqual([true, join("cy", "run.replay")]);
  });

  it.each([
    ["peers", ["ann/run", "bob/run", "cy/run"], [false, true, true]],
    ["a server and its clients", ["clients/p1", "clients/p2", "server/run"], [false, true, true]],
    ["matches with a peer in common", ["1/host", "1/ann", "2/host", "3/bob"], [false, true, false, false]],
  ])("tells new peers from new matches when it was opened empty: %s", async (_, names, joins) => {
    const { write, next } = setUp();
    for (const [at, name] of names.entries()) {
      write(`${name}.replay`);
      expect(await next()).toEqual([joins[at], join(`${name}.replay`)]);
    }
  });

  it("takes each subfolder of a collector for a new match, though it has one peer", async () => {
    const { write, next } = setUp();
    for (const match of ["1", "2"]) {
      write(`${match}/.uploads`, "");
      write(`${match}/a.replay`);
      expect(await next()).toEqual([false, join(match, "a.replay")]);
    }
  });

  it("may be empty, and may be removed and made again", async () => {
    const { root, write, next } = setUp();
    rmSync(root, { recursive: true });
    expect(await next()).toBeUndefined();
    write("a.replay");
    expect(await next()).toEqual([false, "a.replay"]);
    write("clients/b.replay");
    expect(await next()).toEqual([true, join("clients", "b.replay")]);
  });

  it("waits for a file's first tick, and gives one that stays unreadable so that it is reported", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { write, next } = setUp("a.replay");
    write("begun.replay", FIRST.subarray(0, 30));
    write("notes.replay", "Not a replay.");
    expect(await next()).toBeUndefined();
    write("begun.replay");
    expect(await next()).toEqual([true, "begun.replay"]);
    vi.advanceTimersByTime(5000);
    expect(await next()).toEqual([true, "notes.replay"]);
    expect(await next()).toBeUndefined();
  });
});
