import { defineSimulation, Random } from "retick";

class Soldier {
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

class Dice {
  random = new Random(7);

  roll(): number {
    return 1 + this.random.nextInt(6);
  }
}

/** Soldier 2 falls at tick 100 and is taken away at tick 150. The flare burns at tick 700 alone. */
export default defineSimulation({
  name: "squad",
  classes: { Soldier, Dice },
  init: () => ({
    units: [new Soldier(1, 5000), new Soldier(2, 100), new Soldier(3, 9000)],
    dice: new Dice(),
    tick: 0,
    flare: 0,
  }),
  step(state, { tick }) {
    state.tick = -tick;
    state.flare = Number(tick === 700);
    state.units[0].hp -= state.dice.roll() % 2;
    if (tick < 150) state.units[1].hp--;
    if (tick === 150) state.units.splice(1, 1);
  },
});
