import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { lacks } from "../scripts/setup/test-needs.mjs";
import { ROOT } from "../scripts/setup/programs.mjs";
import { expect, test } from "./support/fixtures.ts";
import { RETICK } from "./support/open-command.ts";
import { recordCounter } from "./support/own-simulations.ts";

const NO_DISPLAY = { DISPLAY: "", WAYLAND_DISPLAY: "" };

test("starts the desktop app, and ends it when stopped", async ({ retickOpen, scratch }) => {
  const command = retickOpen([recordCounter(scratch, "a")], { env: { ELECTRON_RUN_AS_NODE: "1" } });
  expect(await command.opened).toEqual({ mode: "desktop" });
  expect(await command.stop()).toBe(0);
});

test("uses the browser, and says why, when the app does not start", async ({ retickOpen, scratch }) => {
  test.skip(lacks("posix"), "The broken app is a shell script.");
  const broken = join(scratch, "broken-app");
  writeFileSync(broken, "#!/bin/sh\necho no GTK here >&2\nexit 127\n", { mode: 0o755 });
  for (const [app, reason] of [
    [broken, "no GTK here"],
    [join(scratch, "gone"), "ENOENT"],
  ]) {
    const command = retickOpen([], { env: { RETICK_APP: app } });
    expect((await command.opened).mode).toBe("browser");
    await expect.poll(() => command.notices).toContain(reason);
  }
});

test("npm start with no display serves the files named where it was typed", async ({
  retickOpen,
  page,
  scratch,
}) => {
  test.skip(lacks("linux"), "Only Linux can lack a display.");
  recordCounter(scratch, "a");
  const command = retickOpen(["a.replay", "--tick", "4"], {
    command: [join(ROOT, "scripts/start.mjs")],
    env: { ...NO_DISPLAY, INIT_CWD: scratch },
  });
  await page.goto((await command.opened).url);
  await expect(page.getByRole("slider", { name: "Timeline" })).toHaveAttribute("aria-valuenow", "4");
  expect(command.notices).toContain("no display");
  expect(await command.stop()).toBe(0);
});

test("refuses bad files, ticks and ports with exit 2", async ({ retickOpen, scratch }) => {
  recordCounter(scratch, "a");
  writeFileSync(join(scratch, "notes.txt"), "These are notes, and no replay at all.");
  const takenPort = new URL((await retickOpen(["--browser"]).opened).url).port;
  const cases: [string[], RegExp][] = [
    [["gone.replay"], /gone\.replay.*does not exist/],
    [["a.replay", "notes.txt"], /notes\.txt.*not a .*replay/i],
    [["a.replay", "--tick", "31"], /0 to 30/],
    [["a.replay", "--tick", "soon"], /whole number/],
    [["--tick", "1"], /needs a replay/],
    [["a.replay", "--sim", "gone.ts"], /gone\.ts.*does not exist/],
    [["--port", takenPort], /Cannot listen on port/],
  ];
  for (const [args, message] of cases) {
    const outcome = spawnSync(process.execPath, [RETICK, "open", "--browser", ...args], {
      cwd: scratch,
      encoding: "utf8",
      timeout: 60_000,
    });
    expect(outcome).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  }
});
