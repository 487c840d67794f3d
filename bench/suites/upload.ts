// What uploading costs a game, and how fast a collector takes files. All is on loopback.
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { type Sink, startRecording } from "retick";
import { uploadSink } from "retick/browser";
import { collectHandler, fileSink } from "retick/node";
import { formatBytes, formatMs, measureAsync, type Row } from "../measure.ts";
import movingUnits from "../workloads/moving-units.ts";
import { inScratchFolder } from "../workloads/process.ts";

const TICK_COUNT = 3600;
const PASS_COUNT = 3;
const PEER_COUNT = 64;
const PEER_BYTES = 4e6;

async function serve(listener: RequestListener): Promise<string> {
  // On a busy machine, an idle connection could otherwise be closed just as a request takes it.
  const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** The processor's time for a tick, with all that runs between steps, and so with the collector's share. */
async function cpuMsPerTick(sink: Sink): Promise<number> {
  const before = process.cpuUsage();
  const run = await startRecording(movingUnits, { config: { unitCount: 1000 }, sink });
  while (run.tick < TICK_COUNT) {
    run.step(run.botInput());
    await setImmediate();
  }
  await run.finish();
  if (run.sinkError) throw run.sinkError;
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / TICK_COUNT;
}

async function gameRow(url: string, path: string): Promise<Row> {
  let [uploadMs, fileMs] = [Infinity, Infinity];
  for (let pass = 0; pass < PASS_COUNT; pass++) {
    uploadMs = Math.min(uploadMs, await cpuMsPerTick(uploadSink(url, { match: "game", peer: pass })));
    fileMs = Math.min(fileMs, await cpuMsPerTick(fileSink(path)));
  }
  return {
    work: "Record 1,000 units with `uploadSink`, the collector included",
    ours: `${formatMs(uploadMs)} a tick`,
    peer: `\`fileSink\`: ${formatMs(fileMs)} a tick`,
    target: "",
  };
}

async function collectorRow(url: string, pathOf: (name: string) => string): Promise<Row> {
  const bytes = Buffer.alloc(PEER_BYTES, "\x89RTICK\r\n", "latin1");
  const rateOf = async (send: (peer: number) => Promise<unknown>): Promise<string> => {
    const ms = await measureAsync(
      () => Promise.all(Array.from({ length: PEER_COUNT }, (_, at) => send(at))),
      2,
    );
    return `${formatBytes((1000 * PEER_COUNT * PEER_BYTES) / ms)} a second`;
  };
  const ours = await rateOf(async (peer) => {
    const sink = uploadSink(url, { match: "crowd", peer });
    sink.write(bytes);
    await sink.close();
    if (sink.sentBytes !== PEER_BYTES) throw new Error(`Only ${sink.sentBytes} bytes arrived.`);
  });
  const plainUrl = await serve(async (request, response) => {
    await pipeline(request, createWriteStream(pathOf(request.url!)));
    response.end();
  });
  const plain = await rateOf((peer) => fetch(plainUrl + peer, { method: "POST", body: bytes }));
  return {
    work: `Collect ${formatBytes(PEER_BYTES)} from each of ${PEER_COUNT} peers at once`,
    ours,
    peer: `one request for each, piped to a file: ${plain}`,
    target: "",
  };
}

export default (): Promise<Row[]> =>
  inScratchFolder(async (pathOf) => {
    // All peers have one address here.
    const url = await serve(collectHandler(pathOf("matches"), { maxBytesPerSecond: Infinity }));
    return [await gameRow(url, pathOf("game.replay")), await collectorRow(url, pathOf)];
  });
