import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Run, type Sink, startRecording } from "retick";
import { uploadSink } from "retick/browser";
import { collectHandler, fileSink } from "retick/node";
import { DesktopApp } from "../../e2e/support/desktop-app.ts";
import { buildApp } from "../../scripts/build/app.ts";
import { ensureDisplay } from "../../scripts/setup/display.mjs";
import { formatMs, type Row } from "../measure.ts";
import { inScratchFolder } from "../workloads/process.ts";
import { loadMovingUnits, TICKS_PER_MINUTE } from "../workloads/record-units.ts";

const TICK_MS = 1000 / 60;
const WATCHED_MS = 10_000;
const TARGET_MS = 2000;

interface Game {
  work: string;
  sink: Sink;
  /** What the app opens. */
  path: string;
  /** Played at once, before the app starts. */
  earlierTickCount: number;
}

/** Steps the game by the clock. Gives the function that stops it. */
function play(run: Run): () => void {
  const startMs = performance.now() - run.tick * TICK_MS;
  const timer = setInterval(() => {
    while (run.tick * TICK_MS < performance.now() - startMs) run.step(run.botInput());
  }, TICK_MS / 2);
  return () => clearInterval(timer);
}

/** How far the state on the screen is behind the game, beside how far the bytes that its sink has been given are. */
async function measureLag({ work, sink, path, earlierTickCount }: Game, userData: string): Promise<Row> {
  let [writtenTick, tickOf] = [0, (): number => 0];
  const write = (bytes: Uint8Array): unknown => ((writtenTick = tickOf()), sink.write(bytes));
  const run = await startRecording(await loadMovingUnits(), {
    seed: 1,
    config: { unitCount: 1000 },
    sink: { write, close: () => sink.close?.(), batchIntervalMs: sink.batchIntervalMs },
  });
  tickOf = () => run.tick;
  while (run.tick < earlierTickCount) run.step(run.botInput());
  const stop = play(run);
  const app = await DesktopApp.launch([path], { userData });
  const lagsMs = { app: [] as number[], sink: [] as number[] };
  try {
    const label = app.page.getByTestId("frame");
    const shownTick = async (): Promise<number> => Number((await label.textContent())!.replace(/\D/g, ""));
    await app.page.getByRole("button", { name: "Following" }).waitFor({ timeout: 60_000 });
    // Opening the file is no part of the figure. It is over when a tick from after the app's start is shown.
    for (const openedTick = run.tick; (await shownTick()) < openedTick;) await sleep(100);
    for (const endMs = performance.now() + WATCHED_MS; performance.now() < endMs; await sleep(20)) {
      const tick = await shownTick();
      lagsMs.app.push((run.tick - tick) * TICK_MS);
      lagsMs.sink.push((run.tick - writtenTick) * TICK_MS);
    }
  } finally {
    stop();
    await run.finish();
    await app.close();
  }
  const inWords = (lags: number[]): string =>
    `${formatMs(lags.toSorted((a, b) => a - b)[lags.length >> 1])}, at worst ${formatMs(Math.max(...lags))}`;
  return {
    work,
    ours: inWords(lagsMs.app),
    peer: `the recorder's own batches ${inWords(lagsMs.sink)}`,
    target: `at worst under ${formatMs(TARGET_MS)}`,
    met: Math.max(...lagsMs.app) < TARGET_MS,
  };
}

async function measureGames(pathOf: (name: string) => string): Promise<Row[]> {
  const rows: Row[] = [];
  const add = async (game: Game): Promise<unknown> => rows.push(await measureLag(game, pathOf("user-data")));
  for (const minutes of [0, 20]) {
    const path = pathOf(`${minutes}.replay`);
    const work = `The app behind a game of 1,000 units, ${minutes} minutes into its file`;
    await add({ work, sink: fileSink(path), path, earlierTickCount: minutes * TICKS_PER_MINUTE });
  }
  const folder = pathOf("runs");
  mkdirSync(folder);
  const server = createServer(collectHandler(folder)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const sink = uploadSink(url, { match: "match", peer: "peer", batchIntervalMs: 250 });
  const work = "The same through a collector's folder, sent four times a second as under saveRuns";
  await add({ work, sink, path: folder, earlierTickCount: 0 }).finally(() => server.close());
  return rows;
}

/** Watches a running game in the real desktop app. */
export default async function live(): Promise<Row[]> {
  await buildApp();
  const stopDisplay = await ensureDisplay();
  return inScratchFolder(measureGames).finally(stopDisplay);
}
