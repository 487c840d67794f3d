import { defineSimulation } from "retick";

class Unit {
  id: number;
  hp: number;

  constructor(id: number, hp: number) {
    this.id = id;
    this.hp = hp;
  }

  get alive(): boolean {
    return this.hp > 0;
  }
}

export interface Orders {
  /** Lasts for its own tick only. */
  shield: number;
  /** Wounds the first unit for good. */
  hit: number;
}

export default defineSimulation({
  name: "siege",
  classes: { Unit },
  init: () => ({ shield: 0, wind: 0, units: [new Unit(1, 140), new Unit(2, 60), new Unit(3, 500)] }),
  step(state, { input, random }) {
    const { shield, hit } = input as Orders;
    state.shield = shield;
    state.wind = random.nextU32() % 100;
    state.units[0].hp -= hit;
    for (const unit of state.units) if (unit.alive) unit.hp--;
  },
  draw(state, scene) {
    for (const unit of state.units) scene.circle(unit.hp, unit.id * 20, 6, { of: unit });
  },
});
