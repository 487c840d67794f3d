import { expect, test } from "vitest";
import { settle, TestSession } from "./testing/test-session.ts";

async function debugWith(opensDevTools: boolean, pausingTry: number) {
  const app = new TestSession();
  app.host.openDevTools = async () => opensDevTools;
  app.handlers.debugTick = () => ({ hasPaused: app.callsOf("debugTick").length === pausingTry });
  await app.open(["a"]);
  void app.session.queries.debugTick();
  await settle();
  return app;
}

test("a debugged step is repeated until DevTools have attached and pause it", async () => {
  const app = await debugWith(true, 12);
  await settle(22_000);
  expect([app.callsOf("debugTick").length, app.toasts]).toEqual([12, []]);
});

test("where DevTools never pause, the repeats end with a message", async () => {
  const app = await debugWith(true, Infinity);
  await settle(22_000);
  expect(app.toasts).toEqual([expect.stringContaining("did not pause")]);
  const tryCount = app.callsOf("debugTick").length;
  await settle(22_000);
  expect(app.callsOf("debugTick")).toHaveLength(tryCount);
});

test("a browser, which cannot open DevTools, gets one try", async () => {
  const app = await debugWith(false, Infinity);
  expect(app.toasts).toEqual([expect.stringContaining("Open the developer tools")]);
});
