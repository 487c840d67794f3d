import { expect, test } from "vitest";
import { describeFailure } from "./start-failure.ts";

const BROKEN_PIPE =
  "[21159:0100/000000.825596:ERROR:content/zygote/zygote_linux.cc:669] write: Broken pipe (32)\n";
const fatal = (message) => `[21156:1231/044618.603684:FATAL:host.cc:166] ${message}\n${BROKEN_PIPE}`;

test("a sandbox that cannot start is named, with the helper to set up", () => {
  const errors = fatal(
    "The SUID sandbox helper binary was found, but is not configured correctly. " +
      "You need to make sure that /home/o'neil/my game/chrome-sandbox is owned by root and has mode 4755.",
  );
  expect(describeFailure("/usr/bin/retick-desktop", errors, "SIGTRAP")).toEqual({
    failure: expect.stringContaining("user namespaces"),
    remedy: expect.stringContaining("sudo chmod 4755 '/home/o'\\''neil/my game/chrome-sandbox'"),
  });
  expect(describeFailure("/opt/electron", fatal("No usable sandbox!"), 1).remedy).toMatch(
    /opt.chrome-sandbox/,
  );
});

test.each([
  [fatal("Missing X server"), "Missing X server"],
  [
    "electron: libnss3.so: cannot open shared object file\n",
    "electron: libnss3.so: cannot open shared object file",
  ],
  ["", "it exited with 127"],
])("another failure gives its own reason", (errors, failure) => {
  expect(describeFailure("/opt/electron", errors, 127)).toEqual({ failure });
});
