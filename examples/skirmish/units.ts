import { Fixed, Vec2 } from "retick";
import { attack, enemyOf } from "./combat.ts";
import { keepOnField } from "./field.ts";
import type { Grid } from "./grid.ts";
import { FLAG_RADIUS, KINDS, type Context, type State, type Unit } from "./model.ts";

/** Units take turns to think, and hold their course in between. */
const THINK_TICKS = 4;
const SIGHT = Fixed.fromInt(130);
const ELBOW_ROOM = Fixed.fromInt(21);
const SHOVE = Fixed.parse("0.14");

function nearestEnemy(unit: Unit, grid: Grid): Unit | undefined {
  let nearest: Unit | undefined;
  let nearestDistance = SIGHT;
  grid.around(enemyOf(unit.team), unit.pos, SIGHT, (enemy) => {
    const distance = Vec2.distance(unit.pos, enemy.pos);
    if (Fixed.gte(distance, nearestDistance)) return;
    nearest = enemy;
    nearestDistance = distance;
  });
  return nearest;
}

function pushFromNeighbours(state: State, unit: Unit, grid: Grid): Vec2 {
  let push = Vec2.ZERO;
  const keepClear = (obstacle: Vec2, clearance: Fixed): void => {
    const overlap = Fixed.sub(clearance, Vec2.distance(unit.pos, obstacle));
    if (Fixed.lte(overlap, Fixed.ZERO)) return;
    push = Vec2.add(push, Vec2.withLength(Vec2.sub(unit.pos, obstacle), Fixed.mul(overlap, SHOVE)));
  };
  grid.around(unit.team, unit.pos, ELBOW_ROOM, (friend) => keepClear(friend.pos, ELBOW_ROOM));
  for (const rock of state.field.rocks) keepClear(rock.pos, Fixed.add(rock.radius, ELBOW_ROOM));
  return push;
}

function goalOf({ flags, players }: State, { team, squad }: Unit): Vec2 {
  const goal = players[team].squadGoals[squad];
  return flags.find((flag) => flag.id === goal)?.pos ?? players[team].base;
}

function think(state: State, unit: Unit, grid: Grid, ctx: Context): void {
  const { speed, range } = KINDS[unit.kind];
  const enemy = nearestEnemy(unit, grid);
  const way = Vec2.sub(enemy?.pos ?? goalOf(state, unit), unit.pos);
  const hasArrived = Fixed.lte(Vec2.length(way), enemy ? range : FLAG_RADIUS);
  if (enemy && hasArrived && ctx.tick >= unit.readyAtTick) attack(state, unit, enemy, ctx);

  const stride = hasArrived ? Vec2.ZERO : Vec2.withLength(way, speed);
  const wanted = Vec2.clampLength(Vec2.add(stride, pushFromNeighbours(state, unit, grid)), speed);
  unit.vel = Vec2.lerp(unit.vel, wanted, Fixed.HALF);
  unit.heading = Vec2.angle(way);
}

export function moveUnits(state: State, grid: Grid, ctx: Context): void {
  for (const unit of state.units) {
    if ((unit.id + ctx.tick) % THINK_TICKS === 0) think(state, unit, grid, ctx);
  }
  for (const unit of state.units) unit.pos = keepOnField(state, Vec2.add(unit.pos, unit.vel));
}
