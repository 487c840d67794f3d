import type * as Phaser from "phaser";
import { type Recording, type RecordingOptions, RetickError, startRecording } from "retick";
import type { SteppedGame } from "../game.ts";
import type { PhaserInput } from "../input.ts";
import type { Internal } from "../patch.ts";
import { type PhaserSimulation, type PhaserState, waitingPages } from "../simulation.ts";
import { hasPage } from "../stand-in/index.ts";
import { PageDownloads } from "./downloads.ts";
import { EventQueue } from "./events.ts";
import { watchForUnrecorded } from "./warnings.ts";

export interface PhaserRecording<Result = Uint8Array<ArrayBuffer>> {
  game: Phaser.Game;
  /** It steps by itself. The game goes on after `finish()`. */
  recording: Recording<PhaserState, PhaserInput, Result>;
}

type Options = Omit<RecordingOptions<PhaserState>, "from" | "keepLast" | "rollback" | "guard">;

/** A slower machine plays slower, as it does under Phaser's own loop. */
const MAX_TICKS_PER_FRAME = 6;

/** Frames come a little early or late. Within this share of a tick, a display at the tick rate gets one tick in each. */
const FRAME_JITTER = 0.25;

function runLoop(game: Internal, stepMs: number, step: () => void, paint: () => void): void {
  let lastMs: number | undefined;
  let owedTicks = 1;
  requestAnimationFrame(function onFrame(nowMs) {
    const elapsedMs = nowMs - (lastMs ?? nowMs);
    lastMs = nowMs;
    game.scale.step(nowMs, elapsedMs);
    owedTicks = Math.min(owedTicks + elapsedMs / stepMs, MAX_TICKS_PER_FRAME);
    const tickCount = Math.floor(owedTicks + FRAME_JITTER);
    owedTicks -= tickCount;
    for (let count = 0; count < tickCount; count++) step();
    if (tickCount > 0) paint();
    if (game.loop.game) requestAnimationFrame(onFrame);
  });
}

/**
 * Starts a Phaser game in this page and records it. It takes the place of `new Phaser.Game`.
 *
 *     const { game, recording } = await recordPhaserGame(simulation, { sink: await storageSink("caves") });
 */
export function recordPhaserGame(
  simulation: PhaserSimulation,
  options: Options & Required<Pick<Options, "sink">>,
): Promise<PhaserRecording<undefined>>;
export function recordPhaserGame(simulation: PhaserSimulation, options?: Options): Promise<PhaserRecording>;
export async function recordPhaserGame(
  simulation: PhaserSimulation,
  options: Options = {},
): Promise<PhaserRecording<unknown>> {
  if (!waitingPages.has(simulation))
    throw new RetickError(
      "bad-simulation",
      "recordPhaserGame needs a simulation from definePhaserSimulation.",
    );
  if (!hasPage)
    throw new RetickError(
      "bad-input",
      "recordPhaserGame works only in a web page. Elsewhere, use startRecording with the simulation's bot.",
    );
  const refused = ["from", "keepLast", "rollback"].find((name) => Reflect.get(options, name));
  if (refused)
    throw new RetickError(
      "bad-input",
      `The option \`${refused}\` needs to restore a state, which a Phaser game cannot do.`,
    );
  if (Reflect.get(options, "guard"))
    throw new RetickError(
      "bad-input",
      'The option `guard` is not supported for a Phaser game, since it would have to watch all of Phaser. Use `states: "all"` instead.',
    );
  // Phaser would wait for this, and so boot outside of `init`.
  if (document.readyState === "loading")
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

  const warned = new Set<string>();
  const unmarked: string[] = [];
  function warn(text: string): void {
    if (warned.has(text)) return;
    warned.add(text);
    unmarked.push(text);
    console.warn(`retick: ${text}`);
  }

  const downloads = new PageDownloads(warn);
  let queue: EventQueue | undefined;
  // A hidden page gets no frames, and the game must still hear of it to pause its sound.
  let onLeft = (): void => undefined;
  waitingPages.set(simulation, {
    downloads,
    warn,
    attach(game) {
      queue = new EventQueue(game, () => onLeft());
      watchForUnrecorded(game, warn);
    },
  });
  const recording = await startRecording(simulation, {
    seed: Math.floor(Math.random() * 2 ** 32),
    ...options,
    readAsset(name) {
      const content = downloads.assets.get(name);
      downloads.assets.delete(name);
      return content ?? options.readAsset?.(name);
    },
  }).finally(() => waitingPages.set(simulation, undefined));

  const state = recording.state as SteppedGame;
  const step = (): void => {
    recording.step(queue?.take());
    for (const text of unmarked.splice(0)) recording.mark("not recorded", text);
  };
  onLeft = step;
  runLoop(state.game, 1000 / simulation.tickRate!, step, () => state.paint());
  return { game: state.game, recording };
}
