import { RetickError, type RemedyCode } from "retick";
import { expect, test } from "vitest";
import { dispatch } from "../../host/methods.ts";
import { valueOf } from "../host/shared-host.ts";
import { FailureError, failureOf } from "../protocol/failure.ts";
import { describeFailure } from "./remedies.ts";
import { settle, TestSession } from "./testing/test-session.ts";

/** The error as the page gets it from a worker. */
const fromWorker = (remedyCode: string) =>
  new FailureError(
    structuredClone(
      failureOf(new RetickError("no-code", "No code.", { remedyCode: remedyCode as RemedyCode })),
    ),
  );

test.each(["give-code", "give-build", "trust-code", "give-asset", "explain"])(
  "%s has a remedy without a flag",
  (code) => {
    const { message } = describeFailure(fromWorker(code));
    expect(message).toMatch(/^No code\. \w.*\.$/);
    expect(message).not.toContain("--");
  },
);

test.each(["toString", "unheard-of"])("the code %j adds nothing", (code) => {
  expect(describeFailure(fromWorker(code)).message).toBe("No code.");
});

test("the host's errors keep their remedy too", async () => {
  const run = () => Promise.reject(new RetickError("bad-input", "No asset.", { remedyCode: "give-asset" }));
  const reply = JSON.parse(JSON.stringify(await dispatch({ read: { accepts: [], run } }, "read", [])));
  const app = new TestSession();
  await app.session.toasts.reportErrors(() => valueOf(reply));
  expect(app.toasts).toEqual([expect.stringMatching(/^No asset\. Put the file beside the simulation/)]);
  await app.session.runs.open([{ name: "a.replay", ...reply }]);
  expect(app.toasts).toEqual([expect.stringMatching(/^a\.replay: No asset\. Put the file/)]);
});

test("the remedy is in a scene's problem, a job's failure and a toast", async () => {
  const app = new TestSession();
  const { runs, queries, toasts } = app.session;
  app.handlers.view = app.handlers.blame = () => Promise.reject(fromWorker("give-code"));
  await app.open(["a"]);
  await queries.findLastWrite("hp");
  await toasts.reportErrors(() => Promise.reject(fromWorker("give-code")));
  await settle();
  const message = expect.stringMatching(/^No code\. Choose "Run on a simulation file…"/);
  expect(runs.shown[0].problem).toEqual({ code: "no-code", message });
  expect(queries.state.lastWrite?.status).toEqual({ state: "failed", message });
  expect(app.toasts).toEqual([message]);
});
