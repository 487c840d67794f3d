import { defineSimulation, type InitContext, type Random, type StepContext } from "retick";

export interface Unit {
  id: number;
  team: number;
  hp: number;
  pos: { x: number; y: number };
  vel: { x: number; y: number };
  kind: string;
}

export interface UnitsState {
  units: Unit[];
  /** The result of the extra work, so that no engine can drop it. */
  thought: number;
}

export interface UnitsConfig {
  unitCount: number;
  /** Rounds of extra work in each step, to stand for a slow game. */
  workRounds?: number;
}

/** The unit that gets hit, if any. */
export type UnitsInput = { hit: number } | null;

const FIELD_SIZE = 1000;
const KINDS = ["archer", "knight", "scout"];

export function makeUnits(unitCount: number, random: Random): Unit[] {
  return Array.from({ length: unitCount }, (_, id) => ({
    id,
    team: id % 2,
    hp: 100,
    pos: { x: random.nextFloat() * FIELD_SIZE, y: random.nextFloat() * FIELD_SIZE },
    vel: { x: random.nextFloat() * 2 - 1, y: random.nextFloat() * 2 - 1 },
    kind: KINDS[id % KINDS.length],
  }));
}

export function think(thought: number, rounds: number): number {
  let value = thought;
  for (let round = 0; round < rounds; round++) value = Math.imul(value ^ (value >>> 15), 0x2c1b_3c6d) + round;
  return value | 0;
}

export default defineSimulation({
  name: "moving-units",
  init: ({ config, random }: InitContext<UnitsConfig>): UnitsState => ({
    units: makeUnits(config.unitCount, random),
    thought: 1,
  }),
  step(state, { input, config }: StepContext<UnitsInput, UnitsConfig>) {
    for (const { pos, vel } of state.units) {
      pos.x += vel.x;
      pos.y += vel.y;
      if (pos.x < 0 || pos.x > FIELD_SIZE) vel.x = -vel.x;
      if (pos.y < 0 || pos.y > FIELD_SIZE) vel.y = -vel.y;
    }
    if (input) state.units[input.hit].hp -= 1;
    state.thought = think(state.thought, config.workRounds ?? 0);
  },
  bot: ({ tick, random, state }): UnitsInput =>
    tick % 30 === 0 ? { hit: random.nextU32() % state.units.length } : null,
  draw({ units }, scene) {
    scene.view(0, 0, FIELD_SIZE, FIELD_SIZE);
    for (const unit of units)
      scene.circle(unit.pos.x, unit.pos.y, 4, { fill: unit.team ? "#e0823d" : "#4c8bf5", of: unit });
  },
});
