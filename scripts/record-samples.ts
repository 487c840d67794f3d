// `npm run samples` makes the recordings that are committed in replays/. It needs jsc.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Input } from "../examples/skirmish/model.ts";
import { bundleExample, recordOn, REPLAYS } from "./samples/examples.ts";
import { recordRun } from "./samples/record-run.ts";

/** By then the armies have met. */
const LOSE_ORDER_AFTER_TICK = 900;

function save(name: string, bytes: Uint8Array): void {
  writeFileSync(join(REPLAYS, `${name}.replay`), bytes);
  console.error(`replays/${name}.replay: ${bytes.length} bytes`);
}

async function recordSkirmish(): Promise<void> {
  const plan = { bundle: await bundleExample("skirmish/skirmish.ts"), seed: 7, tickCount: 2400 };
  const host = await recordRun(plan);
  const inputs = host.inputs as Input[];
  const lost = inputs.findIndex(
    (input, index) => index >= LOSE_ORDER_AFTER_TICK && input?.orders.length === 1,
  );
  const guest = await recordRun({ ...plan, inputs: inputs.with(lost, { orders: [] }) });
  save("skirmish-host", host.bytes);
  save("skirmish-guest", guest.bytes);
}

async function recordOnBothEngines(name: string, file: string): Promise<void> {
  const plan = { bundle: await bundleExample(file), seed: 1, tickCount: 1200 };
  save(`${name}-v8`, recordOn("Node", plan));
  save(`${name}-jsc`, recordOn("JavaScriptCore", plan));
}

async function recordHockey(): Promise<void> {
  const bundle = await bundleExample("hockey/simulation/hockey.ts");
  save("hockey", (await recordRun({ bundle, seed: 3, tickCount: 1800 })).bytes);
}

await recordSkirmish();
await recordHockey();
await recordOnBothEngines("projectile", "projectile/projectile.ts");
await recordOnBothEngines("projectile-portable", "projectile/portable.ts");
