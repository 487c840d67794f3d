// The lockstep server. It answers the four clients once it has all their orders for a tick, and plays along.
import type { RequestListener, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { type Desync, DesyncDetector, loadSimulation, startRecording, type TickHash } from "retick";
import { uploadSink } from "retick/browser";
import { bundleSimulation } from "retick/node";
import { gamePath } from "../../games.ts";
import { type Order, SEATS } from "./simulation.ts";

export interface TurnRequest {
  order: Order;
  hashes: TickHash[];
}

export interface Turn {
  orders: Order[];
  hashes: TickHash[];
  isLast: boolean;
}

interface ServerOptions {
  collectorUrl: string;
  lastTick: number;
  /** The match waits for what this gives. */
  beforeTick(tick: number): unknown;
}

interface GameServer {
  takeTurn: RequestListener;
  desyncs: Desync[];
  finish(): Promise<unknown>;
}

export async function startGameServer({
  collectorUrl,
  lastTick,
  beforeTick,
}: ServerOptions): Promise<GameServer> {
  const simulation = await loadSimulation(await bundleSimulation(gamePath("lockstep/simulation")));
  const sink = uploadSink(collectorUrl, { match: "final", peer: "server", closeTimeoutMs: 120_000 });
  const run = await startRecording(simulation, { seed: 7, sink });
  const detector = new DesyncDetector(run);
  const waiting: { order: Order; response: ServerResponse }[] = [];

  const takeTurn: RequestListener = async (request, response) => {
    const { order, hashes } = (await json(request)) as TurnRequest;
    detector.receive(`p${order.seat}`, hashes);
    if (waiting.push({ order, response }) < SEATS.length) return;
    const players = waiting.splice(0).sort((a, b) => a.order.seat - b.order.seat);
    const orders = players.map(({ order }) => order);
    await beforeTick(run.tick + 1);
    run.step({ orders });
    const turn: Turn = { orders, hashes: detector.update(), isLast: run.tick === lastTick };
    for (const { response } of players) response.end(JSON.stringify(turn));
  };
  return { takeTurn, desyncs: detector.desyncs, finish: () => run.finish() };
}
