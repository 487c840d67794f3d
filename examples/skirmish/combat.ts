import { Fixed, Vec2 } from "retick";
import type { Grid } from "./grid.ts";
import { BLAST_TICKS, KINDS, type Context, type Shot, type State, type Team, type Unit } from "./model.ts";

const ARROW = { flightTicks: 20, radius: Fixed.fromInt(11) };
const SHELL = { flightTicks: 45, radius: Fixed.fromInt(28) };
const SCATTER = Fixed.fromInt(9);

export const enemyOf = (team: Team): Team => (team === "blue" ? "red" : "blue");

export function attack(state: State, unit: Unit, enemy: Unit, { tick, random }: Context): void {
  const { team, kind } = unit;
  unit.readyAtTick = tick + KINDS[kind].reloadTicks;
  if (kind === "soldier") {
    enemy.hp -= KINDS.soldier.damage + random.nextInt(4);
    return;
  }
  const { flightTicks } = kind === "archer" ? ARROW : SHELL;
  const aim = Vec2.add(enemy.pos, Vec2.scale(random.insideCircle(), SCATTER));
  const vel = Vec2.div(Vec2.sub(aim, unit.pos), Vec2.fromInts(flightTicks, flightTicks));
  state.shots.push({ id: state.nextId++, team, kind, pos: unit.pos, vel, ticksLeft: flightTicks });
}

function land(state: State, shot: Shot, grid: Grid): void {
  const { radius } = shot.kind === "archer" ? ARROW : SHELL;
  grid.around(enemyOf(shot.team), shot.pos, radius, (enemy) => {
    if (Fixed.lte(Vec2.distance(shot.pos, enemy.pos), radius)) enemy.hp -= KINDS[shot.kind].damage;
  });
  if (shot.kind === "mortar") state.blasts.push({ id: shot.id, pos: shot.pos, ticksLeft: BLAST_TICKS });
}

export function flyShots(state: State, grid: Grid): void {
  for (const blast of state.blasts) blast.ticksLeft--;
  for (const shot of state.shots) {
    shot.pos = Vec2.add(shot.pos, shot.vel);
    if (--shot.ticksLeft === 0) land(state, shot, grid);
  }
  state.shots = state.shots.filter((shot) => shot.ticksLeft > 0);
  state.blasts = state.blasts.filter((blast) => blast.ticksLeft > 0);
}

export function removeFallen(state: State, { emit }: Context): void {
  for (const { id, team, kind, hp } of state.units) {
    if (hp > 0) continue;
    state.players[team].losses++;
    if (kind === "mortar") emit("mortar lost", { id, team });
  }
  state.units = state.units.filter((unit) => unit.hp > 0);
}
