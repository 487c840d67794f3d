import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { folderWith } from "../../host/testing/folder.ts";
import { ensureSystemPackages } from "./system-packages.mjs";
import { lacks } from "./test-needs.mjs";

const MISSING = { name: "Lamp", isPresent: () => false, packages: [["lamp-next", "lamp"], ["bulb"]] };
const PRESENT = { name: "Desk", isPresent: () => true, packages: [["desk"]] };

/** Puts a mock apt alone on the PATH. Gives a reader of the commands that it got. */
function mockApt(userId: number): () => string {
  const folder = folderWith({
    "apt-get": '#!/bin/sh\necho "$@" >> "$0.log"\n',
    "apt-cache": '#!/bin/sh\n[ "$2" = lamp ] && echo "Package: lamp"\n',
  });
  for (const name of ["apt-get", "apt-cache"]) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", folder);
  vi.spyOn(process, "getuid").mockReturnValue(userId);
  const log = join(folder, "apt-get.log");
  return () => (existsSync(log) ? readFileSync(log, "utf8") : "");
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe.skipIf(lacks("linux"))("on Linux", () => {
  it("installs, as root, only what is missing, by this release's names", () => {
    const commands = mockApt(0);
    ensureSystemPackages([PRESENT]);
    expect(commands()).toBe("");
    ensureSystemPackages([PRESENT, MISSING]);
    expect(commands()).toMatch(/^update.*\ninstall .* lamp bulb\n$/);
  });

  it("names what is missing to any other user", () => {
    const commands = mockApt(1000);
    expect(() => ensureSystemPackages([PRESENT, MISSING])).toThrow(
      "Missing: Lamp. On Debian: sudo apt-get install lamp bulb",
    );
    expect(commands()).toBe("");
  });
});
