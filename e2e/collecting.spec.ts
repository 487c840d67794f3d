import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Replay } from "retick";
import { retick as retickPlugin } from "retick/vite";
import { build, preview } from "vite";
import { expect, test } from "./support/fixtures.ts";
import { gamePath, retick } from "./support/games.ts";
import { startGameServer } from "./support/games/lockstep/server.ts";
import { SEATS } from "./support/games/lockstep/simulation.ts";
import { RETICK } from "./support/open-command.ts";
import { Workbench } from "./support/workbench.ts";

const PEERS = ["p1", "p2", "p3", "p4", "server"];
const [DROP_TICK, LAST_TICK] = [70, 80];
const SIMULATION = gamePath("lockstep/simulation");
const ORDERS_LINE =
  readFileSync(SIMULATION, "utf8")
    .split("\n")
    .findIndex((line) => line.includes("of input.orders")) + 1;

/** Stands before the collector, and cuts each peer's second connection in the middle of its body. */
async function startCuttingProxy(collectorUrl: string) {
  const [begunPeers, cutPeers] = [new Set<string>(), new Set<string>()];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, collectorUrl);
    const peer = url.searchParams.get("peer")!;
    const body = await buffer(request);
    const headers = { ...request.headers, connection: "close" };
    const onward = forward(url, { method: request.method, headers }).on("error", () => response.destroy());
    if (begunPeers.has(peer) && !cutPeers.has(peer)) {
      cutPeers.add(peer);
      onward.write(body.subarray(0, body.length >> 1), () => onward.destroy());
      return;
    }
    begunPeers.add(peer);
    onward
      .end(body)
      .on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = Object.assign(new URL(collectorUrl), { port: (server.address() as AddressInfo).port }).href;
  return { url, begunPeers, cutPeers, close: () => server.close().closeAllConnections() };
}

test("a server and four clients upload a match, and the one that dropped an input is found", async ({
  context,
  scratch,
  retickOpen,
  launchApp,
}) => {
  // It has a build, four pages, two commands and the app.
  test.slow();
  const collector = retickOpen([join(scratch, "matches"), "--token", "secret"], {
    command: [RETICK, "collect"],
  });
  const proxy = await startCuttingProxy((await collector.opened).url);
  const everyPeerIn = (peers: Set<string>) => expect.poll(() => [...peers].sort()).toEqual(PEERS);
  const gameServer = await startGameServer({
    collectorUrl: proxy.url,
    lastTick: LAST_TICK,
    // The cuts then fall within the match, however fast it is played.
    beforeTick: (tick) =>
      tick === 20 ? everyPeerIn(proxy.begunPeers) : tick === 40 && everyPeerIn(proxy.cutPeers),
  });
  const config = {
    root: dirname(SIMULATION),
    cacheDir: join(scratch, "cache"),
    build: { outDir: join(scratch, "site"), emptyOutDir: true },
    preview: { host: "127.0.0.1", port: 0 },
    logLevel: "warn",
  } as const;
  await build({ ...config, plugins: [retickPlugin()] });
  const site = await preview({
    ...config,
    plugins: [
      {
        name: "turns",
        configurePreviewServer: ({ middlewares }) => void middlewares.use("/turn", gameServer.takeTurn),
      },
    ],
  });
  try {
    const outcomes = await Promise.all(
      SEATS.map(async (seat) => {
        const page = await context.newPage();
        const query = new URLSearchParams({ seat: `${seat}`, collector: proxy.url });
        if (seat === 3) query.set("dropAt", `${DROP_TICK}`);
        await page.goto(`${site.resolvedUrls!.local[0]}?${query}`, { waitUntil: "commit" });
        const outcome = await page.locator("output:not(:empty)").textContent();
        await page.close();
        return JSON.parse(outcome!);
      }),
    );
    await gameServer.finish();
    const sound = { desyncs: [] };
    expect(outcomes).toEqual([sound, sound, { desyncs: [{ peer: "server", tick: DROP_TICK }] }, sound]);
    expect(gameServer.desyncs).toEqual([{ peer: "p3", tick: DROP_TICK }]);
  } finally {
    proxy.close();
    await site.close();
  }

  const match = join(scratch, "matches", "final");
  const files = readdirSync(match).filter((name) => name.endsWith(".replay"));
  expect(files.sort()).toEqual(PEERS.map((peer) => `${peer}.replay`));
  for (const file of files) {
    const replay = await Replay.open(readFileSync(join(match, file)));
    expect(replay).toMatchObject({ complete: true, corrupt: false, lastTick: LAST_TICK });
  }

  const { splits } = JSON.parse(retick(scratch, "explain", match, "--json"));
  expect(splits).toMatchObject([{ tick: DROP_TICK, files: [join(match, "p3.replay")], cause: "input" }]);
  expect(splits[0].culprits[0]).toMatchObject({ file: "simulation.ts", line: ORDERS_LINE });

  const bench = await Workbench.of(await launchApp([match]));
  await expect(bench.explanation).toContainText(`p3 diverged from the other four at tick ${DROP_TICK}.`);
  await bench.expectTick(DROP_TICK);
  await expect(bench.guiltyLine).toContainText("of input.orders");
  await expect(bench.runLane(".replay")).toHaveText([
    new RegExp(`p3.replay\\s*diverged at ${DROP_TICK}$`),
    ...PEERS.filter((peer) => peer !== "p3").map((peer) => new RegExp(`${peer}.replay$`)),
  ]);
  await bench.page.screenshot({ path: test.info().outputPath("app.png") });
});
