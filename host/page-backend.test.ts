import { readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describe, expect, it, onTestFinished } from "vitest";
import { dispatch } from "./methods.ts";
import { PageBackend } from "./page-backend.ts";
import { Settings } from "./settings.ts";
import { folderWith } from "./testing/folder.ts";

const SAMPLES = [
  { title: "There", description: "d", files: ["sample.replay"] },
  { title: "Half built", description: "d", files: ["sample.replay", "missing.replay"] },
];

function setUp() {
  const root = folderWith({
    "a.replay": "0123456789",
    "secret.txt": "secret",
    "replays/sample.replay": "sample",
    "replays/samples.json": JSON.stringify(SAMPLES),
  });
  const settings = new Settings(root);
  const launch = { paths: [join(root, "a.replay")], tick: 3 };
  const page = new PageBackend({
    packageRoot: root,
    settings,
    launch,
    chooseSimulation: async () => undefined,
  });
  onTestFinished(() => page.release());
  const call = (method: string, ...args: unknown[]) => dispatch(page.methods, method, args);
  const openFirst = () => page.files.open(launch.paths[0]).id;
  return { root, settings, page, call, openFirst };
}

const bytesOf = (text: string) => ({ value: new TextEncoder().encode(text) });

describe("files", () => {
  it("opens what the command line named", async () => {
    expect(await setUp().call("launchRequest")).toMatchObject({
      value: { tick: 3, opened: [{ file: { name: "a.replay", size: 10 } }] },
    });
  });

  it("reads a range, and no more than the file has", async () => {
    const { call, openFirst } = setUp();
    const id = openFirst();
    expect(await call("read", id, 2, 3)).toEqual(bytesOf("234"));
    expect(await call("read", id, 8, 2 ** 50)).toEqual(bytesOf("89"));
    expect(await call("read", id, 99, 1)).toEqual(bytesOf(""));
  });

  it("goes on reading the file that was opened after it is replaced", async () => {
    const { root, call, openFirst } = setUp();
    const id = openFirst();
    renameSync(join(root, "secret.txt"), join(root, "a.replay"));
    expect(await call("read", id, 0, 4)).toEqual(bytesOf("0123"));
  });

  it("reads nothing by path, and nothing that was closed", async () => {
    const { root, call, openFirst } = setUp();
    const id = openFirst();
    await call("close", id);
    for (const refused of [id, join(root, "secret.txt")]) {
      expect(await call("read", refused, 0, 1)).toEqual({ error: expect.stringContaining("not open") });
    }
  });

  it("names what is wrong with a path", () => {
    const { root, page } = setUp();
    expect(page.openAll([join(root, "gone.replay"), folderWith({ "notes.txt": "" })])).toMatchObject([
      { name: "gone.replay", error: expect.stringContaining("does not exist") },
      { error: expect.stringContaining("no .replay file") },
    ]);
  });

  it("opens all the replays of a folder, and remembers the folder", async () => {
    const { page, call } = setUp();
    const match = folderWith({ "server.replay": "s", "clients/p1.replay": "1", "notes.txt": "" });
    const opened = [{ file: { name: join("clients", "p1.replay") } }, { file: { name: "server.replay" } }];
    expect(page.openAll([match])).toMatchObject(opened);
    expect(await call("recentFiles")).toEqual({ value: [match] });
    expect(await call("openKnown", match)).toMatchObject({ value: opened });
  });

  it("opens the newest match of a folder of matches, and says so", () => {
    const root = folderWith({ "a/p1.replay": "1", "a/p2.replay": "2", "a/.uploads": "", "b/p1.replay": "3" });
    utimesSync(join(root, "b/p1.replay"), 1000, 1000);
    const notice = expect.stringContaining("contains 2 matches. Retick opened the newest, a.");
    expect(setUp().page.openAll([root])).toMatchObject([
      { file: { path: join(root, "a/p1.replay") }, notice },
      { file: { path: join(root, "a/p2.replay") }, notice },
    ]);
  });

  it("lists only whole samples, and opens them by path", async () => {
    const { root, call } = setUp();
    const path = join(root, "replays/sample.replay");
    expect(await call("samples")).toEqual({ value: [{ title: "There", description: "d", paths: [path] }] });
    expect(await call("openKnown", path)).toMatchObject({ value: [{ file: { size: 6 } }] });
  });

  it("does not let the page make a path known", async () => {
    const { root, call } = setUp();
    const path = join(root, "secret.txt");
    await call("saveSetting", "recent-files", [path]);
    expect(await call("openKnown", path)).toEqual({
      value: [{ name: "secret.txt", error: expect.any(String) }],
    });
  });

  it("keeps recent files once each, latest first, while they exist", async () => {
    const { root, page, call } = setUp();
    const [first, second] = [join(root, "a.replay"), join(root, "secret.txt")];
    page.openAll([first, second, first]);
    expect(await call("recentFiles")).toEqual({ value: [first, second] });
    rmSync(second);
    expect(await call("recentFiles")).toEqual({ value: [first] });
  });
});

describe("methods", () => {
  it.each(["constructor", "__proto__", "release"])("has no method %s", async (method) => {
    expect(await setUp().call(method)).toEqual({ error: "The host has no such method." });
  });

  it.each([[[0]], [[-1, 1]], [[0, 1.5]], [["0", 1]], [[0, 1, 2]]])("refuses a read of %j", async (range) => {
    const { call, openFirst } = setUp();
    expect(await call("read", openFirst(), ...range)).toEqual({ error: expect.stringContaining("refused") });
  });
});

describe("settings", () => {
  it.each(["layout", "__proto__", "../../up"])("keeps the key %s for the next start", (key) => {
    const { root, settings } = setUp();
    settings.save(key, { sizes: [1, 2] });
    expect(new Settings(root).load(key, v.unknown())).toEqual({ sizes: [1, 2] });
    expect(readdirSync(join(root, "settings"))).toHaveLength(1);
  });

  it.each([
    "",
    '{"version":1,"val',
    "null",
    '{"version":2,"key":"hurt","value":1}',
    '{"version":1,"key":"hurt","value":"1"}',
  ])("loses one value to %j", (damage) => {
    const { root, settings } = setUp();
    settings.save("hurt", 1);
    writeFileSync(join(root, "settings", readdirSync(join(root, "settings"))[0]), damage);
    settings.save("sound", 2);
    expect([settings.load("hurt", v.number()), settings.load("sound", v.number())]).toEqual([undefined, 2]);
    settings.save("hurt", 3);
    expect(settings.load("hurt", v.number())).toBe(3);
  });

  it("lists the page's own keys by their start", async () => {
    const { settings, call } = setUp();
    expect(await call("settingKeys", "")).toEqual({ value: [] });
    for (const key of ["notes b", "notes a", "theme"]) await call("saveSetting", key, 1);
    settings.save("notes of the host", 1);
    expect(await call("settingKeys", "notes ")).toEqual({ value: ["notes a", "notes b"] });
  });

  it("opens files where settings cannot be saved", () => {
    const { root, page } = setUp();
    writeFileSync(join(root, "settings"), "a file in the folder's place");
    expect(page.open(join(root, "a.replay"))).toHaveProperty("file");
  });
});
