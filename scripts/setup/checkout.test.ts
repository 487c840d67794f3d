import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { folderWith, writeFiles } from "../../host/testing/folder.ts";
import { buildIfStale, hasLockedPackages } from "./checkout.mjs";

it("builds only when a source or an output has changed", () => {
  const root = folderWith({ "cli/main.ts": "1" });
  const build = vi.fn(() => writeFiles(root, { "dist/main.js": "built" }));
  const buildsAfter = (change: () => void) => {
    change();
    build.mockClear();
    buildIfStale(root, build);
    return build.mock.calls.length;
  };
  expect(buildsAfter(() => {})).toBe(1);
  expect(buildsAfter(() => {})).toBe(0);
  expect(buildsAfter(() => writeFiles(root, { "cli/main.test.ts": "", "README.md": "" }))).toBe(0);
  expect(buildsAfter(() => writeFiles(root, { "cli/main.ts": "22" }))).toBe(1);
  expect(buildsAfter(() => rmSync(join(root, "dist/main.js")))).toBe(1);
});

it("builds again after a failure, or an edit made during the build", () => {
  const root = folderWith({ "cli/main.ts": "1" });
  expect(() => buildIfStale(root, () => JSON.parse("{"))).toThrow();
  const build = vi.fn(() => writeFiles(root, { "cli/main.ts": "22" }));
  buildIfStale(root, build);
  buildIfStale(root, build);
  expect(build).toHaveBeenCalledTimes(2);
});

it("wants every locked package but the optional ones", () => {
  const lockOf = (packages: object) => JSON.stringify({ packages });
  const wanted = { "": {}, "node_modules/a": { version: "2" }, "node_modules/mac-only": { optional: true } };
  const root = folderWith({ "package-lock.json": lockOf(wanted) });
  const isEnough = (version: string) => {
    writeFiles(root, { "node_modules/.package-lock.json": lockOf({ "node_modules/a": { version } }) });
    return hasLockedPackages(root);
  };
  expect([hasLockedPackages(root), isEnough("1"), isEnough("2")]).toEqual([false, false, true]);
});
