import { expect, test } from "vitest";
import { borrowedCodeOf } from "./loans.ts";
import { infoOf, settle, TestSession } from "./testing/test-session.ts";

/** "bare" holds no code, and borrows from the last run that does. */
function sessionWithLoans() {
  const app = new TestSession();
  app.handlers.describe = ({ replay }, { names: [name] }) =>
    infoOf(name, { hasCode: name !== "bare" || replay.borrowed !== undefined });
  app.handlers.borrowCode = ({ others }) => ({
    lenderId: others.at(-1).replay.sourceId,
    lenderName: others.at(-1).name,
  });
  return { app, lenderName: () => borrowedCodeOf(app.session.runs.shown[0])?.lenderName };
}

test("a loan follows the open runs, also those that are not shown", async () => {
  const { app, lenderName } = sessionWithLoans();
  const { runs, scans } = app.session;
  await app.open(["bare", "a", "b"]);
  expect([app.shownNames, lenderName(), runs.shown[0].usesCode]).toEqual([["bare", "a"], "b", true]);

  const { signal } = runs.shown[0];
  await runs.close(app.run("a").id);
  expect([lenderName(), signal.aborted]).toEqual(["b", false]);

  await runs.close(app.run("b").id);
  await settle(1000);
  expect([lenderName(), signal.aborted, runs.shown[0].usesCode]).toEqual([undefined, true, false]);
  expect(scans.state[runs.shown[0].id]?.verification).toBeUndefined();
  await runs.closeAll();
  expect(app.liveWorkers.size).toBe(0);
});

test("a run that borrows each build of a watched file goes on watching it", async () => {
  const { app, lenderName } = sessionWithLoans();
  await app.open(["bare"]);
  await app.session.maker.runOnFile();
  for (const code of ["first", "second"]) await app.saveSimulation({ code });
  expect([app.isWatching, lenderName(), app.session.runs.shown[1].info.identity]).toEqual([
    true,
    "bare-on-game.replay",
    "second",
  ]);
  await app.session.runs.close(app.run("bare").id);
  expect(app.isWatching).toBe(false);
});
