import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFileSafely } from "./safe-write.ts";

// Renames follow the rules of Windows for a file that is open.
const held = vi.hoisted(() => ({ path: "", allowsRenaming: true }));
vi.mock("node:fs", async (importOriginal) => {
  const fs = await importOriginal<typeof import("node:fs")>();
  const renameSync = (from: string, to: string) => {
    if (to === held.path) throw Object.assign(new Error("rename"), { code: "EPERM" });
    if (from === held.path && !held.allowsRenaming)
      throw Object.assign(new Error("rename"), { code: "EBUSY" });
    if (from === held.path) held.path = to;
    fs.renameSync(from, to);
  };
  return { ...fs, renameSync };
});

let folder: string;
let path: string;
const contents = () =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "retick-")));
  writeFileSync((path = held.path = join(folder, "run.replay")), "old");
});
afterEach(() => rmSync(folder, { recursive: true }));

test("a file that the app has open is replaced", () => {
  held.allowsRenaming = true;
  writeFileSafely(path, "new");
  expect(contents()).toEqual({ "run.replay": "new" });
});

test("where another program locks the file, both are kept and the error names the new one", () => {
  held.allowsRenaming = false;
  expect(() => writeFileSafely(path, "new")).toThrow(/EBUSY.*The new file is .*run-new-\w+\.replay/);
  const { [basename(path)]: old, ...others } = contents();
  expect([old, ...Object.values(others)]).toEqual(["old", "new"]);
});
