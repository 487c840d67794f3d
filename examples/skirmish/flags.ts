import { Fixed, Vec2 } from "retick";
import type { Grid } from "./grid.ts";
import { FLAG_RADIUS, FULL_CONTROL, type Context, type Flag, type State, type Team } from "./model.ts";

const CONTEST_TICKS = 6;
const SCORE_TICKS = 60;

function countAt(flag: Flag, team: Team, grid: Grid): number {
  let count = 0;
  grid.around(team, flag.pos, FLAG_RADIUS, (unit) => {
    if (Fixed.lte(Vec2.distance(unit.pos, flag.pos), FLAG_RADIUS)) count++;
  });
  return count;
}

function contest(flag: Flag, grid: Grid, { emit }: Context): void {
  const lead = Math.sign(countAt(flag, "blue", grid) - countAt(flag, "red", grid));
  flag.control = Math.max(-FULL_CONTROL, Math.min(FULL_CONTROL, flag.control + lead));
  const leader = flag.control > 0 ? "blue" : "red";
  if (Math.abs(flag.control) < FULL_CONTROL || flag.owner === leader) return;
  flag.owner = leader;
  emit("flag taken", { flag: flag.id, team: leader });
}

export function holdFlags(state: State, grid: Grid, ctx: Context): void {
  for (const flag of state.flags) {
    if (ctx.tick % CONTEST_TICKS === 0) contest(flag, grid, ctx);
    if (ctx.tick % SCORE_TICKS === 0 && flag.owner) state.players[flag.owner].score++;
  }
}
