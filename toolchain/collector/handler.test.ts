import { linkSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { createServer as createViteServer } from "vite";
import { expect, onTestFinished, test, vi } from "vitest";
import { Scratch } from "../../cli/testing/scratch.ts";
import { fuzzRuns } from "../../sim-core/src/testing/fuzz-runs.ts";
import { collectHandler } from "./handler.ts";
import { serve } from "./testing/servers.ts";

const scratch = new Scratch();
const START = "\x89RTICK\r\n";
const idOf = (name) => String(name).padStart(32, "0");

async function post(url, fields = {}, text = START, init = {}) {
  const query = new URLSearchParams({ match: "m", peer: "p", upload: idOf(1), offset: 0, ...fields });
  const response = await fetch(`${url}?${query}`, {
    method: "POST",
    body: Buffer.from(text, "latin1"),
    ...init,
  });
  return { status: response.status, ...(await response.json()) };
}

/** The collector's folder lies in `outer`, where nothing else may appear. */
function newFolder() {
  const outer = mkdtempSync(scratch.path("outer-"));
  const folder = join(outer, "matches");
  const read = (name) => readFileSync(join(folder, name), "latin1");
  const files = () =>
    readdirSync(folder, { recursive: true })
      .filter((name) => /\/.*\.replay$/.test(name))
      .sort();
  return { outer, folder, read, files };
}

async function startCollector(options = {}) {
  const place = newFolder();
  const url = await serve(collectHandler(place.folder, options));
  return { ...place, url, send: (...args) => post(url, ...args) };
}

/** Holds the handler's clock, and gives the way to move it. */
function holdClock() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.advanceTimersByTime(ms);
}

test("a peer's name that is used again, in any case, gets a file of its own", async () => {
  const { send, read, files } = await startCollector();
  for (const [at, peer] of ["p", "p", "P", "p~2"].entries())
    await send({ peer, upload: idOf(at) }, START + at);
  await send({ match: "M" }, `${START}other`);
  await send({ upload: idOf(1), offset: 9 }, "+");
  await send({ match: "M", offset: 13 }, "+");
  expect(Object.fromEntries(files().map((name) => [name, read(name).slice(START.length)]))).toEqual({
    "m/p.replay": "0",
    "m/p~2.replay": "1+",
    "m/P~3.replay": "2",
    "m/p%7E2.replay": "3",
    "M~2/p.replay": "other+",
  });
});

test("requests of one upload that come at once make one file, and none changes what is written", async () => {
  const { send, read, files } = await startCollector();
  await Promise.all(["ab", "abcd", "a", "abc"].map((text) => send({}, START + text)));
  expect(await send({ offset: 9 }, "XXXe")).toEqual({ status: 200, size: 13 });
  expect(await send({ offset: 14 }, "gap")).toMatchObject({ status: 409, retry: false });
  expect([files(), read("m/p.replay")]).toEqual([["m/p.replay"], `${START}abcde`]);
});

test("an upload whose file was deleted cannot write to the next file of that name", async () => {
  const { send, read, folder } = await startCollector();
  await send({}, `${START}old`);
  rmSync(join(folder, "m/p.replay"));
  await send({ upload: idOf(2) }, `${START}new`);
  expect(await send({ offset: 11 }, "old")).toMatchObject({ status: 409 });
  expect(read("m/p.replay")).toBe(`${START}new`);
});

test.each([
  ["..", "%2E%2E"],
  ["../a\\b", "%2E.%2Fa%5Cb"],
  ["C:x", "C%3Ax"],
  ["NUL", "%4EUL"],
  ["com¹.txt", "%63om¹.txt"],
  ["-o end. ", "%2Do%20end.%20"],
  ["Zoe\u0308-東京", "Zoë-東京"],
  ["a\0\n\u202e", "a%00%0A%E2%80%AE"],
])("the name %j is stored as %s", async (name, stored) => {
  const { send, files } = await startCollector();
  await send({ match: name, peer: name });
  expect(files()).toEqual([`${stored}/${stored}.replay`]);
});

test("no link in the folder, and no list of owners, leads a write outside", async () => {
  const { send, outer, folder, read } = await startCollector();
  const outside = join(outer, "outside");
  const victim = join(outside, "victim.replay");
  mkdirSync(outside);
  writeFileSync(victim, START, "latin1");
  for (const match of ["soft", "hard", "list", "forged", "dangling"]) await send({ match });
  const replace = (name, link) => (rmSync(join(folder, name)), link(victim, join(folder, name)));
  replace("soft/p.replay", symlinkSync);
  replace("hard/p.replay", linkSync);
  replace("list/.uploads", symlinkSync);
  writeFileSync(
    join(folder, "forged/.uploads"),
    read("forged/.uploads").replace("p.replay", "../../outside/victim.replay"),
  );
  for (const match of ["soft", "hard", "list", "forged"])
    expect(await send({ match, offset: 8 }, "more")).toMatchObject({ status: 409 });

  symlinkSync(outside, join(folder, "linked"));
  symlinkSync(join(outside, "new.replay"), join(folder, "dangling/q.replay"));
  await send({ match: "linked" });
  await send({ match: "dangling", peer: "q" });
  expect([read("linked~2/p.replay"), read("dangling/q~2.replay")]).toEqual([START, START]);
  expect([readdirSync(outside), readFileSync(victim, "latin1")]).toEqual([["victim.replay"], START]);
});

test("a request that is no upload of a replay leaves nothing on disk", async () => {
  const { send, url, outer } = await startCollector();
  expect(await send({}, "#!/bin/sh\necho")).toMatchObject({ status: 415 });
  expect(await send({}, "")).toEqual({ status: 200, size: 0 });
  expect(await send({}, START + "x".repeat(5e6))).toMatchObject({ status: 413 });
  for (const fields of [{ match: "" }, { peer: "x".repeat(201) }, { upload: "1" }, { offset: -1 }])
    expect(await send(fields)).toMatchObject({ status: 400 });
  expect((await fetch(`${url}m/p.replay`)).status).toBe(405);
  expect(readdirSync(outer)).toEqual([]);
});

test.each([
  [{}, "http://localhost:5173", 200],
  [{}, "https://game.example", 403],
  [{}, "http://localhost.game.example", 403],
  [{}, "null", 403],
  [{ token: "secret" }, "https://game.example", 200],
  [{ token: "secret!" }, "http://localhost:5173", 401],
  [{ origins: ["https://Game.example/"] }, "https://game.example", 200],
  [{ origins: ["https://game.example"], token: "secret" }, "https://other.example", 403],
  [{ origins: ["*"] }, "null", 200],
])("with %j, a page of %s gets %d", async (options, origin, status) => {
  const { send } = await startCollector(options);
  expect(await send({ token: "secret" }, START, { headers: { origin } })).toMatchObject({ status });
});

test("a file keeps what fits its limit", async () => {
  const { send, read } = await startCollector({ maxFileBytes: 10 });
  expect(await send({}, `${START}abcd`)).toMatchObject({
    status: 413,
    refusal: expect.stringContaining("10 bytes"),
  });
  expect(read("m/p.replay")).toBe(`${START}ab`);
});

test("the folder's limit counts earlier and empty files, and deleting a match makes room", async () => {
  const advance = holdClock();
  const { send, folder, files } = await startCollector({ maxFolderBytes: 100_000 });
  mkdirSync(join(folder, "old"), { recursive: true });
  writeFileSync(join(folder, "old/p.replay"), "x".repeat(60_000));
  const answers = await Promise.all(Array.from({ length: 20 }, (_, peer) => send({ peer })));
  expect(answers.filter(({ status }) => status === 507)).toHaveLength(15);
  expect(files()).toHaveLength(6);
  rmSync(join(folder, "old"), { recursive: true });
  advance(2000);
  expect(await send()).toMatchObject({ status: 200 });
});

test("a match takes 1,000 files, and those can still grow", async () => {
  const { send, folder, files } = await startCollector();
  await send();
  for (let peer = 2; peer < 1000; peer++) writeFileSync(join(folder, `m/${peer}.replay`), "");
  expect(await send({ peer: "last" })).toMatchObject({ status: 200 });
  expect(await send({ peer: "late" })).toMatchObject({
    status: 507,
    refusal: expect.stringContaining("limit of 1000 files"),
  });
  expect(await send({ offset: 8 }, "more")).toEqual({ status: 200, size: 12 });
  expect(files()).toHaveLength(1000);
});

test("a sender that is over its rate is told to wait", async () => {
  const advance = holdClock();
  const { send } = await startCollector({ maxBytesPerSecond: 100 });
  expect(await send({}, START.padEnd(500))).toMatchObject({ status: 200 });
  expect(await send({ offset: 500 }, "x")).toMatchObject({ status: 429, retry: true });
  advance(3100);
  expect(await send({ offset: 500 }, "x")).toEqual({ status: 200, size: 501 });
});

test("as a middleware it passes other requests on, and takes a body that was read before it", async () => {
  const { folder, outer, read } = newFolder();
  const server = { middlewareMode: true, ws: false, watch: null };
  const vite = await createViteServer({ root: outer, configFile: false, appType: "custom", server });
  onTestFinished(() => vite.close());
  const handler = collectHandler(folder);
  const url = await serve(
    vite.middlewares
      .use("/raw", async (request, _, next) => ((request.body = await buffer(request)), next()))
      .use("/spent", async (request, _, next) => (await buffer(request), next()))
      .use(handler)
      .use((_, response) => response.end("the game")),
  );
  expect(await (await fetch(`${url}?match=m`)).text()).toBe("the game");
  await post(`${url}replays`);
  await post(`${url}raw`, { offset: 8 }, "raw");
  expect(await post(`${url}spent`, { offset: 11 }, "lost")).toMatchObject({
    refusal: expect.stringContaining("before it"),
  });
  expect(read("m/p.replay")).toBe(`${START}raw`);
});

test("whatever is sent, each upload has a portable file of its own, with just its bytes", async () => {
  let handler;
  const url = await serve((request, response) => handler(request, response));
  const piece = fc.constantFrom(
    "a",
    "A",
    ".",
    "..",
    "/",
    "\\",
    "~2",
    "%",
    "\0",
    " ",
    "con",
    ".uploads",
    ".replay",
    "é",
    "e\u0301",
    ":",
  );
  const name = fc.oneof(
    fc.constantFrom("a", "A"),
    fc.string({ unit: piece, maxLength: 3 }),
    fc.string({ unit: "binary" }),
  );
  const uploads = fc.array(fc.record({ match: name, peer: name }), { minLength: 4, maxLength: 4 });
  const offset = fc.oneof(
    fc.constant(0),
    fc.nat(30),
    fc.constantFrom("-1", "1e3", "NaN", "", "9".repeat(30)),
  );
  const requests = fc.array(
    fc.record({ at: fc.nat(3), offset, length: fc.nat(30), restarts: fc.boolean() }),
    { size: "medium", maxLength: 16 },
  );
  await fc.assert(
    fc.asyncProperty(uploads, requests, async (uploads, requests) => {
      const { outer, folder, read, files } = newFolder();
      mkdirSync(folder);
      handler = collectHandler(folder);
      const streams = uploads.map((_, at) =>
        `${at}`.padStart(9, START).padEnd(60, `${at}abcdefghijklmnopqrstuvwxyz`),
      );
      const sizes = uploads.map(() => 0);
      for (const { at, offset, length, restarts } of requests) {
        if (restarts) handler = collectHandler(folder);
        const text = streams[at].slice(Number(offset) || 0).slice(0, length);
        const { status, size } = await post(url, { ...uploads[at], upload: idOf(at), offset }, text);
        const isSound =
          uploads[at].match && uploads[at].peer && typeof offset === "number" && offset <= sizes[at];
        const begins = sizes[at] > 0 || length === 0 || length >= START.length;
        if (isSound && begins) expect(size).toBe((sizes[at] = Math.max(sizes[at], offset + length)));
        else expect([400, 409]).toContain(status);
      }
      const expected = streams.map((stream, at) => stream.slice(0, sizes[at])).filter(Boolean);
      expect(files().map(read).sort()).toEqual(expected.sort());
      expect(readdirSync(outer)).toEqual(["matches"]);
      const paths = readdirSync(folder, { recursive: true });
      expect(new Set(paths.map((path) => path.normalize().toLowerCase())).size).toBe(paths.length);
      for (const path of paths) {
        expect(path).not.toMatch(/[\\:*?"<>|\p{Cc}]|[. ](\/|$)|(^|\/)con(\.|\/|$)/iu);
        expect(path.split("/")).toHaveLength(lstatSync(join(folder, path)).isDirectory() ? 1 : 2);
      }
    }),
    { numRuns: fuzzRuns(60) },
  );
});
