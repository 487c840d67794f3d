import { defineSimulation, type BotContext } from "retick";
import { flyShots, removeFallen } from "./combat.ts";
import { draw } from "./draw.ts";
import { createState, reinforce } from "./field.ts";
import { holdFlags } from "./flags.ts";
import { Grid } from "./grid.ts";
import { KINDS, SQUAD_COUNT, TEAMS, type Context, type Input, type State } from "./model.ts";
import { moveUnits } from "./units.ts";

const MEAN_TICKS_BETWEEN_ORDERS = 240;

function step(state: State, ctx: Context): void {
  for (const order of ctx.input?.orders ?? []) {
    state.players[order.team].squadGoals[order.squad] = order.flag;
    ctx.emit("order", order);
  }
  const grid = new Grid(state);
  holdFlags(state, grid, ctx);
  flyShots(state, grid);
  moveUnits(state, grid, ctx);
  removeFallen(state, ctx);
  reinforce(state, ctx);
}

/** Now and then a player sends a squad against a flag that is not theirs. */
function bot({ state, random }: BotContext<State>): Input {
  const orders = TEAMS.filter(() => random.nextInt(MEAN_TICKS_BETWEEN_ORDERS) === 0).map((team) => {
    const wanted = state.flags.filter((flag) => flag.owner !== team);
    const flag = random.pick(wanted.length > 0 ? wanted : state.flags);
    return { team, squad: random.nextInt(SQUAD_COUNT), flag: flag.id };
  });
  return { orders };
}

/** Two armies fight over five flags, in fixed-point. */
export default defineSimulation({
  name: "skirmish",
  ambient: "forbid",
  init: createState,
  step,
  bot,
  draw,
  invariants: {
    "every unit is alive": ({ units }) => units.every(({ hp, kind }) => hp > 0 && hp <= KINDS[kind].hp),
    "units are in order of id": ({ units }) =>
      units.every((unit, index) => index === 0 || units[index - 1].id < unit.id),
  },
});
