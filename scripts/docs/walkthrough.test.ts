import { expect, test } from "vitest";
import { folderWith } from "../../host/testing/folder.ts";
import { followWalkthrough } from "./follow-walkthrough.ts";

test("the walk-through's commands print what it quotes, and its fix ends the desync", () => {
  const steps = followWalkthrough(folderWith({}));

  for (const { command, status, output, quoted = "" } of steps) {
    expect(status, `${command}\n${output}`).toBe(command.endsWith("explain match") ? 1 : 0);
    for (const part of quoted.split("…")) expect(output, command).toContain(part.trim());
  }
  expect(steps.at(-1)?.command).toBe("npx retick explain fixed");
});
