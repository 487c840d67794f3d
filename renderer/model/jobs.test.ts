import { expect, test } from "vitest";
import { settle, TestSession } from "./testing/test-session.ts";

test("questions about a run share one worker, until one is cancelled or the run closes", async () => {
  const app = new TestSession();
  await app.open(["a"]);
  const usual = new Set(app.liveWorkers);
  const extra = () => [...app.liveWorkers].filter((worker) => !usual.has(worker));
  const ask = async () => {
    void app.session.queries.findLastWrite("hp");
    await settle();
  };

  await ask();
  const [first] = extra();
  await ask();
  expect(extra()).toEqual([first]);

  const release = app.hold("blame");
  await ask();
  await ask();
  await release();
  expect(extra()).toHaveLength(1);
  expect(extra()[0]).not.toBe(first);

  const [second] = extra();
  await app.open(["b"]);
  expect(app.liveWorkers.has(second)).toBe(false);
});
