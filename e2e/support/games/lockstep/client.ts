// A lockstep client. With `?dropAt=N` it loses the first player's order of that tick.
import { DesyncDetector, startRecording } from "retick";
import { uploadSink } from "retick/browser";
import type { Turn, TurnRequest } from "./server.ts";
import regatta from "./simulation.ts";

const query = new URLSearchParams(location.search);
const seat = Number(query.get("seat"));
const sink = uploadSink(query.get("collector")!, {
  match: "final",
  peer: `p${seat}`,
  closeTimeoutMs: 120_000,
});
const run = await startRecording(regatta, { seed: 7, sink });
const detector = new DesyncDetector(run);

for (let isOver = false; !isOver;) {
  const order = { seat, dx: 1 + ((run.tick * seat) % 3), dy: (run.tick % 3) - 1 };
  const body = JSON.stringify({ order, hashes: detector.update() } satisfies TurnRequest);
  const turn: Turn = await (await fetch("/turn", { method: "POST", body })).json();
  run.step({ orders: turn.orders.slice(run.tick + 1 === Number(query.get("dropAt")) ? 1 : 0) });
  detector.receive("server", turn.hashes);
  isOver = turn.isLast;
}
await run.finish();
document.querySelector("output")!.textContent = JSON.stringify({
  desyncs: detector.desyncs,
  error: run.sinkError?.message,
});
