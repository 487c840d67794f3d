import * as Phaser from "phaser";
import { type BotContext, defineSimulation, RetickError, type Simulation } from "retick";
import { type LivePage, SteppedGame } from "./game.ts";
import type { PhaserInput } from "./input.ts";
import { drawOutlines, renderGame } from "./picture.ts";
import { showGame } from "./shown-state.ts";

export interface PhaserState {
  readonly game: Phaser.Game;
}

export type PhaserSimulation = Simulation<PhaserState, PhaserInput>;

export interface PhaserSimulationOptions extends Pick<
  PhaserSimulation,
  "name" | "tickRate" | "ambient" | "ignore" | "keys" | "invariants" | "setup"
> {
  /** What `new Phaser.Game` would get. */
  game: Phaser.Types.Core.GameConfig;
  /** The input of a headless run. */
  bot?(ctx: BotContext<PhaserState>): PhaserInput;
}

/** For each Phaser simulation, the page that its next run is played in. Any other run has none. */
export const waitingPages = /* @__PURE__ */ new WeakMap<object, LivePage | undefined>();

/**
 * Makes a simulation of a Phaser game, whose scenes need no change.
 *
 *     export default definePhaserSimulation({ name: "caves", game: { width: 640, height: 360, scene: [Level] } });
 */
export function definePhaserSimulation({ game, ...options }: PhaserSimulationOptions): PhaserSimulation {
  if (typeof game !== "object" || game === null || "isBooted" in game)
    throw new RetickError(
      "bad-simulation",
      "definePhaserSimulation needs `game`: the configuration that `new Phaser.Game` would get.",
    );
  const [major, minor] = Phaser.VERSION.split(".").map(Number);
  if (major < 3 || (major === 3 && minor < 60))
    throw new RetickError(
      "bad-simulation",
      `retick/phaser needs Phaser 3.60 or later, and this is ${Phaser.VERSION}.`,
    );
  const { tickRate = game.fps?.limit || game.fps?.target || 60 } = options;
  const simulation = defineSimulation<SteppedGame, PhaserInput>({
    bot: () => undefined,
    ...options,
    tickRate,
    snapshots: false,
    init(ctx): SteppedGame {
      const page = waitingPages.get(simulation);
      waitingPages.set(simulation, undefined);
      return new SteppedGame(game, tickRate, ctx, page);
    },
    step: (state, ctx) => state.step(ctx),
    inspect: (state) => showGame(state.game),
    draw: drawOutlines,
    render: renderGame,
  });
  waitingPages.set(simulation, undefined);
  return simulation as Simulation;
}
