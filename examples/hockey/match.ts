import { startRecording } from "retick";
import { storageSink } from "retick/browser";
import { watchKeyboard } from "./keyboard.ts";
import { Link } from "./link.ts";
import { page, showAlert } from "./page.ts";
import { Peer, type Message } from "./peer.ts";
import { render, snapPuckToPixels } from "./render.ts";
import hockey from "./simulation/hockey.ts";
import type { Side } from "./simulation/rink.ts";

const TICK_MS = 1000 / 60;
const MOST_TICKS_A_FRAME = 6;

export interface Match {
  /** Ends both recordings, and gives their ids in the browser's storage. */
  finish(): Promise<Record<Side, string>>;
}

async function join(
  side: Side,
  seed: number,
  outbox: Link<Message>,
  inbox: Link<Message>,
): Promise<{ peer: Peer; recordingId: string }> {
  const sink = await storageSink(`hockey-${side}`);
  const run = await startRecording(hockey, {
    seed,
    sink,
    rollback: true,
    // The state is small, and only kept states show what a renderer did to it.
    states: "all",
    onSinkError: (error) => showAlert(`The game goes on unrecorded. ${String(error)}`),
  });
  return { peer: new Peer(side, run, outbox, inbox), recordingId: sink.id };
}

function show({ side, run, rollbackCount, detector }: Peer): void {
  const { canvas, status } = page.views[side];
  if (side === "right" && page.fault.checked) snapPuckToPixels(run.state);
  render(canvas, run.state);
  status.textContent = `tick ${run.tick}, confirmed ${run.confirmedTick}, rollbacks ${rollbackCount}`;
  const [desync] = detector.desyncs;
  if (desync && page.alert.textContent === "") {
    showAlert(`Desync by tick ${desync.tick}. Stop, save both recordings, and open them together in Retick.`);
  }
}

export async function startMatch(): Promise<Match> {
  const seed = Math.floor(Math.random() * 1e6);
  const [toRight, toLeft] = [new Link<Message>(0, Math.random), new Link<Message>(0, Math.random)];
  const left = await join("left", seed, toRight, toLeft);
  const right = await join("right", seed, toLeft, toRight);
  const peers = [left.peer, right.peer];
  const playing = new AbortController();
  const keysOf = watchKeyboard(playing.signal);
  let simulatedMs = performance.now();

  function frame(nowMs: number): void {
    if (playing.signal.aborted) return;
    toRight.lagFrames = toLeft.lagFrames = Number(page.lagMs.value) / TICK_MS;
    simulatedMs = Math.max(simulatedMs, nowMs - MOST_TICKS_A_FRAME * TICK_MS);
    for (; simulatedMs + TICK_MS <= nowMs; simulatedMs += TICK_MS) {
      for (const peer of peers) peer.update(keysOf(peer.side));
    }
    peers.forEach(show);
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);

  return {
    async finish() {
      playing.abort();
      await Promise.all(peers.map(({ run }) => run.finish()));
      return { left: left.recordingId, right: right.recordingId };
    },
  };
}
