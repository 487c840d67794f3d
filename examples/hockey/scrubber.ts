import { Player } from "retick";
import { blobSource, readStoredRecording } from "retick/browser";
import { page } from "./page.ts";
import { render } from "./render.ts";
import { SIDES, type Side, type State } from "./simulation/rink.ts";

/** Plays both recordings, on the code inside them, through the game's own renderer. */
export async function scrubRecordings(ids: Record<Side, string>): Promise<void> {
  const players = await Promise.all(
    SIDES.map(async (side) => ({
      side,
      player: await Player.open<State>(blobSource(await readStoredRecording(ids[side]))),
    })),
  );

  async function showChosenTick(): Promise<void> {
    const tick = page.scrubber.valueAsNumber;
    for (const { side, player } of players) {
      if (player.tick !== tick) await player.seek(tick);
      if (player.state) render(page.views[side].canvas, player.state);
      page.views[side].status.textContent = `replay at tick ${tick}, ${player.status}`;
    }
  }

  const lastTick = Math.min(...players.map(({ player }) => player.replay.lastTick));
  page.scrubber.max = page.scrubber.value = String(lastTick);
  let shown = showChosenTick();
  page.scrubber.oninput = () => (shown = shown.then(showChosenTick));
  await shown;
}
