import { openSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { folderWith } from "../../host/testing/folder.ts";
import { fileSink } from "./file-sink.ts";
import { writeFileSafely } from "./safe-write.ts";

// These follow the rules of Windows for a file that is open. Deleting it locks its name until it is closed.
const held = vi.hoisted(() => ({ path: "", allowsRenaming: true, allowsDeleting: true, lockedName: "" }));
vi.mock("node:fs", async (importOriginal) => {
  const fs = await importOriginal<typeof import("node:fs")>();
  const renameSync = (from: string, to: string) => {
    if (to === held.path || to === held.lockedName)
      throw Object.assign(new Error("rename"), { code: "EPERM" });
    if (from === held.path && !held.allowsRenaming)
      throw Object.assign(new Error("rename"), { code: "EBUSY" });
    if (from === held.path) held.path = to;
    fs.renameSync(from, to);
  };
  const rmSync: typeof fs.rmSync = (path, options) => {
    if (path === held.path && !held.allowsDeleting) throw Object.assign(new Error("rm"), { code: "EBUSY" });
    if (path === held.path) held.lockedName = path;
    fs.rmSync(path, options);
  };
  const openSync: typeof fs.openSync = (path, ...rest) => {
    if (path === held.lockedName) throw Object.assign(new Error("open"), { code: "EPERM" });
    return fs.openSync(path, ...rest);
  };
  return { ...fs, openSync: vi.fn(openSync), renameSync, rmSync, unlinkSync: rmSync };
});

let folder: string;
let path: string;
const contents = () =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

beforeEach(() => {
  folder = folderWith({ "run.replay": "old" });
  Object.assign(held, { allowsRenaming: true, allowsDeleting: true, lockedName: "" });
  path = held.path = join(folder, "run.replay");
});

test("a file that the app has open is replaced", () => {
  writeFileSafely(path, "new");
  expect(contents()).toEqual({ "run.replay": "new" });
});

test("where another program locks the file, both are kept and the error names the new one", () => {
  held.allowsRenaming = false;
  expect(() => writeFileSafely(path, "new")).toThrow(/EBUSY.*The new file is .*run-new-\w+\.replay/);
  const { [basename(path)]: old, ...others } = contents();
  expect([old, ...Object.values(others)]).toEqual(["old", "new"]);
});

test("where the old file was moved aside and the new one cannot take its name, the error names both", () => {
  held.lockedName = path;
  expect(() => writeFileSafely(path, "new")).toThrow(
    /new file is .*run-new-.*old file is now .*run-old-\w+\.replay/,
  );
  expect(contents()[basename(held.path)]).toBe("old");
  expect(Object.values(contents()).sort()).toEqual(["new", "old"]);
});

test("where the old file cannot be deleted, the new one is in place and the error names the old one", () => {
  held.allowsDeleting = false;
  expect(() => writeFileSafely(path, "new")).toThrow(/was written.*EBUSY.*run-old-\w+\.replay/);
  expect(contents()).toEqual({ "run.replay": "new", [basename(held.path)]: "old" });
});

function recordAnew(): void {
  const sink = fileSink(path);
  sink.write(Buffer.from("new"));
  sink.close();
}

test("a recording replaces a file that the app has open", () => {
  recordAnew();
  expect(contents()).toEqual({ "run.replay": "new" });
});

test("a recording goes on where the old file cannot be deleted", () => {
  held.allowsDeleting = false;
  recordAnew();
  expect(contents()).toEqual({ "run.replay": "new", [basename(held.path)]: "old" });
});

test("a recording that cannot start keeps the old file", () => {
  vi.mocked(openSync).mockImplementationOnce(() => {
    throw Object.assign(new Error("open"), { code: "ENOSPC" });
  });
  expect(recordAnew).toThrow("Cannot write");
  expect(contents()).toEqual({ "run.replay": "old" });
});
