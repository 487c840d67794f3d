import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { Replay } from "retick";
import { uploadSink } from "retick/browser";
import { expect, onTestFinished, test, vi } from "vitest";
import { RETICK, Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();

async function collect(...args: string[]) {
  const env = { ...scratch.env, RETICK_HOME: scratch.path(".collector") };
  const child = spawn(process.execPath, [RETICK, "collect", ...args, "--json"], { cwd: scratch.folder, env });
  onTestFinished(() => void child.kill());
  const [output] = await once(child.stdout, "data");
  return { child, env, ...JSON.parse(output) };
}

test("an upload goes on after the collector was killed, and its code stays a stranger's", async () => {
  scratch.write("sim.ts", walker());
  scratch.retick("record", "sim.ts", "--ticks", "200", "-o", "run.replay");
  const bytes = readFileSync(scratch.path("run.replay"));
  const first = await collect("new/matches", "--token", "a&b");
  expect(first).toMatchObject({ host: "127.0.0.1", folder: scratch.path("new/matches") });
  const sink = uploadSink(first.url, { match: 7, peer: "p1", closeTimeoutMs: 60_000 });
  sink.write(bytes.subarray(0, 1000));
  await vi.waitFor(() => expect(sink.sentBytes).toBe(1000), 30_000);
  first.child.kill("SIGKILL");
  await once(first.child, "exit");
  sink.write(bytes.subarray(1000));
  const second = await collect("new/matches", "--token", "a&b", "--port", String(first.port));
  await sink.close();
  const collected = readFileSync(scratch.path("new/matches/7/p1.replay"));
  expect(collected.equals(bytes)).toBe(true);
  expect((await Replay.open(collected)).hasCode).toBe(true);
  expect(existsSync(scratch.path(".collector/trusted"))).toBe(false);

  expect(scratch.retick("collect", "other", "--port", String(first.port))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`Cannot listen on port ${first.port}`),
  });
  second.child.kill("SIGTERM");
  expect(await once(second.child, "exit")).toEqual([0, null]);
});

test("a site whose name was pointed at the collector is turned down", async () => {
  const { url } = await collect("rebound");
  const headers = { host: "site.example", origin: "http://site.example" };
  const [response] = await once(request(url, { method: "POST", headers }).end(), "response");
  expect(response.resume().statusCode).toBe(403);
});

test.each([
  [["file"], "Cannot write file"],
  [["x", "--max-file", "0"], "positive number of megabytes"],
  [["x", "--origin", "game.example"], "is not an origin"],
])("collect %j is refused", (args, message) => {
  scratch.write("file", "");
  expect(scratch.retick("collect", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
