import { expect, test } from "vitest";
import { verifyReplay } from "../../index.ts";
import { record } from "../../replay/testing/games.ts";

const reader = (read: () => unknown) => ({
  name: "s",
  init: () => ({}),
  step(state, { ambient }) {
    try {
      state.reply = ambient("server", read);
    } catch ({ name, message }) {
      state.reply = { name, message };
    }
  },
});

test("an error of a deliberate read is replayed", async () => {
  const { replay, run } = await record(
    reader(() => {
      throw new RangeError("down: try later");
    }),
    2,
  );
  expect(run.state.reply).toEqual({ name: "RangeError", message: "down: try later" });
  expect(await verifyReplay(replay, { code: reader(() => 5) })).toMatchObject({ ok: true, notices: [] });
});

test("an async read is refused with the remedy", async () => {
  const { run } = await record(
    reader(async () => 5),
    1,
  );
  expect(run.state.reply.message).toMatch(/returned a promise.*input of a later tick/);
});
