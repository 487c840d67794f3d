import { expect, test } from "./support/fixtures.ts";

test("a test's calls are answered while the main process is busy and collects garbage", async ({
  launchApp,
}) => {
  const app = await launchApp(["--js-flags=--expose-gc"]);
  await app.page.waitForLoadState();
  for (let call = 0; call < 10; call++) {
    // The next call arrives during the task that this one starts.
    const answer = await app.evaluate((_electron, value) => {
      setImmediate(() => {
        const end = Date.now() + 50;
        while (Date.now() < end);
        globalThis.gc!();
      });
      return value;
    }, call);
    expect(answer).toBe(call);
  }
});
