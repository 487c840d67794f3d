import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { followWalkthrough } from "./follow-walkthrough.ts";

test("the walk-through's commands print what it quotes, and its fix ends the desync", () => {
  const folder = mkdtempSync(join(tmpdir(), "retick-walkthrough-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const steps = followWalkthrough(folder);

  for (const { command, status, output, quoted = "" } of steps) {
    expect(status, `${command}\n${output}`).toBe(command.endsWith("explain match") ? 1 : 0);
    for (const part of quoted.split("…")) expect(output, command).toContain(part.trim());
  }
  expect(steps.at(-1)?.command).toBe("npx retick explain fixed");
});
