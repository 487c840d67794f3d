import { compareReplays, Replay } from "retick";
import { describe, expect, it } from "vitest";
import { lacks } from "../scripts/setup/test-needs.mjs";
import { runOnEngine } from "../scripts/engines.ts";
import { bundleExample, recordOn } from "../scripts/samples/examples.ts";

const TICK_COUNT = 600;
const VERIFY = new URL("testing/verify-job.ts", import.meta.url);

describe("a run recorded on JavaScriptCore and on Node", () => {
  it.skipIf(lacks("jsc")).each([
    { file: "matter.ts", enginesAgree: false },
    { file: "interest.ts", enginesAgree: false },
    { file: "projectile/projectile.ts", enginesAgree: false },
    { file: "projectile/portable.ts", enginesAgree: true },
    { file: "skirmish/skirmish.ts", enginesAgree: true },
  ])("of $file verifies on every tick in Electron", async ({ file, enginesAgree }) => {
    const plan = { bundle: await bundleExample(file), seed: 1, tickCount: TICK_COUNT };
    const [jsc, node] = [recordOn("JavaScriptCore", plan), recordOn("Node", plan)];
    for (const bytes of [jsc, node]) {
      const verification = runOnEngine("Electron", VERIFY, Array.from(bytes));
      expect(verification).toMatchObject({ ok: true, verifiedTickCount: TICK_COUNT, notices: [] });
    }
    // Where the engines really part, only the recorded corrections can have made both verify.
    const { firstDivergentTick } = await compareReplays(await Replay.open(jsc), await Replay.open(node));
    expect(firstDivergentTick === null).toBe(enginesAgree);
  });
});
