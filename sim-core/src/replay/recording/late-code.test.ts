import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { attachBundle } from "../../simulation/instance.ts";
import { codeChunk } from "../format/attachment-chunks.ts";
import { concatBytes } from "../format/sliced.ts";
import { Replay } from "../reading/replay.ts";
import { startRecording } from "./start.ts";

const BUNDLE = { hash: "build-1", code: "(async function () {})" };
const CHUNK = codeChunk(BUNDLE).bytes;
const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void (vi.useRealTimers(), warn.mockClear()));

const after = (ms: number) => new Promise<Uint8Array>((done) => setTimeout(done, ms, CHUNK));

/** Plays two seconds into a sink, and finishes. */
async function record(fetchChunk?: () => Promise<Uint8Array>, options = {}): Promise<Replay> {
  const simulation = {
    name: "count",
    init: () => ({ n: 0 }),
    step: (state: { n: number }) => void state.n++,
  };
  attachBundle(simulation, { hash: BUNDLE.hash, fetchChunk });
  const parts: Uint8Array[] = [];
  const run = await startRecording(simulation, { ...options, sink: (bytes) => void parts.push(bytes) });
  while (run.tick < 120) {
    run.step();
    await vi.advanceTimersByTimeAsync(1000 / 60);
  }
  const finished = run.finish();
  run.step();
  await vi.advanceTimersByTimeAsync(60_000);
  await finished;
  const replay = await Replay.open(concatBytes(parts), { scan: true });
  expect([replay.complete, replay.lastTick, replay.header.codeHash]).toEqual([true, 120, BUNDLE.hash]);
  return replay;
}

test.each([
  ["in mid-game", 1500, {}],
  ["soon after the end", 4000, {}],
  ["while only the last minutes are kept", 1500, { keepLast: { minutes: 0.01 }, keyframeEvery: 10 }],
])("code that arrives %s is in the replay", async (_when, ms, options) => {
  expect(await (await record(() => after(ms), options)).code()).toEqual(BUNDLE);
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  ["fails", () => Promise.reject(new Error("offline")), /offline/],
  ["comes too late", () => after(30_000), /too long/],
])("a fetch that %s costs only the code, and is reported once", async (_how, fetchChunk, reason) => {
  expect((await record(fetchChunk)).hasCode).toBe(false);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(reason)]]);
});

test("external code, and `code: false`, leave only the hash", async () => {
  const fetchChunk = vi.fn();
  expect([(await record()).hasCode, (await record(fetchChunk, { code: false })).hasCode]).toEqual([
    false,
    false,
  ]);
  expect(fetchChunk).not.toHaveBeenCalled();
});

test.each([{}, { keepLast: { minutes: 1 } }])(
  "code that arrives after the recording has stopped is in the replay, with %j",
  async (options) => {
    const simulation = { name: "idle", init: () => ({}), step() {} };
    attachBundle(simulation, { hash: BUNDLE.hash, fetchChunk: () => after(1500) });
    const parts: Uint8Array[] = [];
    const sink = (bytes: Uint8Array) => void parts.push(bytes);
    const run = await startRecording(simulation, { ...options, sink, onSinkError() {} });
    run.step();
    run.step(1n << 10_000_000n);
    await vi.advanceTimersByTimeAsync(2000);
    const replay = await Replay.open(concatBytes(parts), { scan: true });
    expect([replay.lastTick, replay.complete, await replay.code()]).toEqual([1, false, BUNDLE]);
  },
);
