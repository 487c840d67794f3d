import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFileSafely } from "./safe-write.ts";

// Renames follow the rules of Windows for a file that is open.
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
    fs.rmSync(path, options);
  };
  return { ...fs, renameSync, rmSync };
});

let folder: string;
let path: string;
const contents = () =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "retick-")));
  Object.assign(held, { allowsRenaming: true, allowsDeleting: true, lockedName: "" });
  writeFileSync((path = held.path = join(folder, "run.replay")), "old");
});
afterEach(() => rmSync(folder, { recursive: true }));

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
