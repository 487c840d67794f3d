import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { defineSimulation, Random, Replay, startRecording, verifyReplay } from "retick";
import { afterEach, expect, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { packageRoot } from "../bundle/index.ts";
import { collectHandler } from "../collector/handler.ts";
import { serve } from "../collector/testing/servers.ts";
import { uploadSink } from "./upload-sink.ts";

const scratch = new Scratch();
const PATIENCE = { timeout: 30_000, interval: 10 };
const NAMES = { match: "m", peer: "p" };
const counter = defineSimulation({
  name: "counter",
  init: () => ({ total: 0 }),
  step(state, { input, random }) {
    if (input === "throw") throw new Error("Boom");
    state.total += random.nextU32();
  },
});
afterEach(() => void vi.unstubAllGlobals());

/** `link.isDown` drops every connection, and `link.intercept` may answer in the collector's place. */
async function startCollector(options = {}) {
  const folder = mkdtempSync(scratch.path("matches-"));
  const link = {
    handler: collectHandler(folder, options),
    isDown: false,
    requestCount: 0,
    intercept: undefined,
  };
  const url = await serve((request, response) => {
    link.requestCount++;
    if (link.isDown) request.socket.destroy();
    else if (!link.intercept?.(request, response)) link.handler(request, response);
  });
  const file = join(folder, "m/p.replay");
  return { url, folder, file, link, open: () => Replay.open(readFileSync(file)) };
}

async function record(sink, tickCount, options = {}) {
  const errors = [];
  const run = await startRecording(counter, {
    sink,
    onSinkError: ({ message }) => errors.push(message),
    ...options,
  });
  while (run.tick < tickCount) run.step();
  return { run, errors };
}

test("lost requests, lost answers, cut bodies, a proxy's pages and restarts leave the file exact", async () => {
  const { url, folder, file, link } = await startCollector();
  const random = new Random(7);
  const faults = [
    (request) => request.socket.destroy(),
    (request, response) => {
      response.end = () => request.socket.destroy();
      return false;
    },
    (request) => {
      const iterate = request.iterator.bind(request);
      request.iterator = async function* (options) {
        for await (const piece of iterate(options)) {
          yield piece.subarray(0, piece.length >> 1);
          throw request.socket.destroy();
        }
      };
      return false;
    },
    (_, response) => response.end("<p>Please log in</p>"),
    (_, response) => response.writeHead(502).end("{}"),
    () => void (link.handler = collectHandler(folder)),
  ];
  let faultCount = 0;
  // Each fault meets the first request of the upload, or the first after one that went well.
  let calmCount = 0;
  link.intercept = (request, response) => {
    if (calmCount-- > 0) return false;
    calmCount = 2;
    return faults[(1 + faultCount++) % faults.length](request, response);
  };
  const sink = uploadSink(url, NAMES);
  const written = [];
  const tee = { ...sink, write: (bytes) => (written.push(bytes), sink.write(bytes)) };
  const { run, errors } = await record(tee, 0);
  while (faultCount <= faults.length) {
    for (let count = 0; count < 60; count++)
      run.step(Uint32Array.from({ length: 1500 }, () => random.nextU32()));
    await vi.waitFor(() => expect(sink.bufferedBytes).toBeLessThan(300_000), PATIENCE);
  }
  await run.finish();
  expect(errors).toEqual([]);
  expect(readFileSync(file).equals(Buffer.concat(written))).toBe(true);
  expect(sink).toMatchObject({ sentBytes: Buffer.concat(written).length, bufferedBytes: 0 });
  expect(existsSync(join(folder, "m/p~2.replay"))).toBe(false);
});

test("requests shrink until they get through a proxy that takes only small ones", async () => {
  const { url, file, link } = await startCollector();
  link.intercept = (request, response) =>
    Number(request.headers["content-length"]) > 100_000 && request.resume() && response.writeHead(413).end();
  const bytes = Buffer.concat([Buffer.from("\x89RTICK\r\n", "latin1"), Buffer.alloc(300_000, "ticks")]);
  const sink = uploadSink(url, { ...NAMES, closeTimeoutMs: 60_000 });
  sink.write(bytes);
  await sink.close();
  expect(readFileSync(file).equals(bytes)).toBe(true);
});

test("a full buffer stops the recording and not the game, and what it holds arrives later and opens", async () => {
  const { url, link, open } = await startCollector();
  link.isDown = true;
  const sink = uploadSink(url, { ...NAMES, maxBufferBytes: 5000 });
  const { run, errors } = await record(sink, 6000);
  expect(errors).toEqual([expect.stringContaining("buffer of 5000 bytes is full")]);
  await vi.waitFor(() => expect(sink.retryReason).toBeDefined(), PATIENCE);
  expect(sink.bufferedBytes).toBe(5000);
  link.isDown = false;
  await run.finish();
  const replay = await open();
  expect(replay).toMatchObject({ complete: false, corrupt: false });
  expect(replay.lastTick).toBeGreaterThan(500);
  expect(await verifyReplay(replay, { code: counter })).toMatchObject({ ok: true });
});

test("`finish` stops waiting for a collector that is down, and the upload goes on", async () => {
  const { url, link, open } = await startCollector();
  link.isDown = true;
  const sink = uploadSink(url, { ...NAMES, closeTimeoutMs: 20 });
  const { run, errors } = await record(sink, 100);
  await run.finish();
  expect(errors).toEqual([expect.stringContaining("have not reached the collector")]);
  link.isDown = false;
  await vi.waitFor(() => expect(sink.bufferedBytes).toBe(0), PATIENCE);
  expect(await open()).toMatchObject({ complete: true, lastTick: 100 });
});

test.each([
  ["flagDesync", (run) => run.flagDesync()],
  ["a throw", (run) => expect(() => run.step("throw")).toThrow("Boom")],
  ["release", (_, sink) => sink.release()],
])("a held recording is sent whole after %s", async (_, trigger) => {
  const { url, open } = await startCollector();
  const sink = uploadSink(url, { ...NAMES, hold: true });
  const { run } = await record(sink, 200);
  trigger(run, sink);
  await vi.waitFor(() => expect(sink.sentBytes).toBeGreaterThan(0), PATIENCE);
  await run.finish();
  expect(await open()).toMatchObject({ complete: true, firstTick: 0, lastTick: 200 });
});

test("a held recording that ends well is never sent", async () => {
  const fetch = vi.fn();
  vi.stubGlobal("fetch", fetch);
  const sink = uploadSink("http://127.0.0.1/", { ...NAMES, hold: true });
  const { run, errors } = await record(sink, 200);
  await run.finish();
  expect([fetch.mock.calls, errors, sink.bufferedBytes]).toEqual([[], [], 0]);
});

test("with `keepLast`, a held recording sends only its end, at the throw", async () => {
  const { url, open } = await startCollector();
  const { run } = await record(uploadSink(url, { ...NAMES, hold: true }), 3000, {
    keepLast: { minutes: 0.1 },
  });
  expect(() => run.step("throw")).toThrow("Boom");
  await run.finish();
  expect(await open()).toMatchObject({ lastTick: 3000, header: { isTrimmed: true } });
});

test("a refusal, or a file that is gone, is reported once and not tried again", async () => {
  const { url, folder, link } = await startCollector({ token: "secret" });
  const refused = await record(uploadSink(url, { ...NAMES, token: "wrong" }), 100);
  await refused.run.finish();
  expect([refused.errors, link.requestCount]).toEqual([[expect.stringContaining("token is wrong")], 1]);

  const sink = uploadSink(`${url}?token=secret`, NAMES);
  const { run, errors } = await record(sink, 100);
  await vi.waitFor(() => expect(sink.sentBytes).toBeGreaterThan(0), PATIENCE);
  rmSync(join(folder, "m"), { recursive: true });
  await run.finish();
  expect(errors).toEqual([expect.stringContaining("its file was deleted")]);
});

test.each([
  ["localhost:4700", NAMES, "must start with http"],
  ["/relative", NAMES, 'cannot send to "/relative"'],
  ["http://127.0.0.1/", { match: "m" }, "`peer` must be a name"],
  ["http://127.0.0.1/", undefined, "`match` must be a name"],
])("a sink for %s and %j reports its fault and does not throw", async (url, options, message) => {
  const { run, errors } = await record(uploadSink(url, options), 100);
  await run.finish();
  expect(errors).toEqual([expect.stringContaining(message)]);
});

test("a Node process ends although its collector is down, with or without `finish`", async () => {
  const { url, link } = await startCollector();
  link.isDown = true;
  const script = `
    import { defineSimulation, startRecording } from "retick";
    import { uploadSink } from "retick/browser";
    const game = defineSimulation({ name: "game", init: () => ({}), step() {} });
    const start = () => startRecording(game, { sink: uploadSink("${url}", { match: 1, peer: 2, closeTimeoutMs: 200 }) });
    (await start()).step();
    await (await start()).finish();
    console.log("finished");`;
  const args = ["--input-type=module", "-e", script];
  const ended = await promisify(execFile)(process.execPath, args, { cwd: packageRoot(), timeout: 60_000 });
  expect(ended).toEqual({
    stdout: "finished\n",
    stderr: expect.stringContaining("have not reached the collector"),
  });
});
