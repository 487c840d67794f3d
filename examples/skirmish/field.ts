import { Fixed, Vec2, type InitContext, type Random } from "retick";
import { armySize, DEFAULT_UNIT_COUNT, KINDS, SQUAD_COUNT, TEAMS } from "./model.ts";
import type { Config, Context, Kind, Player, State, Team } from "./model.ts";

const FLAGS = [
  ["A", 400, 140],
  ["B", 680, 130],
  ["C", 500, 350],
  ["D", 320, 570],
  ["E", 600, 560],
] as const;

const ROCKS = [
  [250, 260, 34],
  [290, 296, 19],
  [750, 440, 34],
  [710, 404, 19],
  [545, 62, 22],
  [455, 638, 22],
  [130, 110, 27],
  [870, 590, 27],
  [870, 170, 16],
  [130, 530, 16],
] as const;

const RECRUITS: readonly Kind[] = [
  "soldier",
  "soldier",
  "soldier",
  "soldier",
  "archer",
  "archer",
  "archer",
  "mortar",
];
const WAVE_TICKS = 45;

function recruit(state: State, team: Team, spread: number, random: Random): void {
  const kind = random.pick(RECRUITS);
  const offset = Vec2.scale(random.insideCircle(), Fixed.fromInt(spread));
  state.units.push({
    id: state.nextId++,
    team,
    kind,
    squad: random.nextInt(SQUAD_COUNT),
    hp: KINDS[kind].hp,
    pos: keepOnField(state, Vec2.add(state.players[team].base, offset)),
    vel: Vec2.create(Fixed.ZERO, Fixed.ZERO),
    heading: team === "blue" ? Fixed.ZERO : Fixed.PI,
    readyAtTick: 0,
  });
}

export function keepOnField({ field }: State, { x, y }: Vec2): Vec2 {
  return { x: Fixed.clamp(x, Fixed.ZERO, field.size.x), y: Fixed.clamp(y, Fixed.ZERO, field.size.y) };
}

export function createState({ config, random }: InitContext<Config>): State {
  const crowding = Fixed.div(Fixed.fromInt(armySize(config) * 2), Fixed.fromInt(DEFAULT_UNIT_COUNT));
  const scale = Fixed.max(Fixed.ONE, Fixed.sqrt(crowding));
  const scaled = (length: number): Fixed => Fixed.floor(Fixed.mul(Fixed.fromInt(length), scale));
  const place = (x: number, y: number): Vec2 => Vec2.create(scaled(x), scaled(y));
  const player = (base: Vec2): Player => ({ base, squadGoals: FLAGS.map(([id]) => id), score: 0, losses: 0 });
  const state: State = {
    players: { blue: player(place(70, 350)), red: player(place(930, 350)) },
    flags: FLAGS.map(([id, x, y]) => ({ id, pos: place(x, y), owner: null, control: 0 })),
    units: [],
    shots: [],
    blasts: [],
    field: {
      size: place(1000, 700),
      rocks: ROCKS.map(([x, y, radius]) => ({ pos: place(x, y), radius: scaled(radius) })),
    },
    nextId: 1,
  };
  for (let count = 0; count < armySize(config); count++) {
    for (const team of TEAMS) recruit(state, team, Fixed.toInt(scaled(130)), random);
  }
  return state;
}

/** Each wave brings both armies back to full strength, so the battle never ends. */
export function reinforce(state: State, { tick, config, random }: Context): void {
  if (tick % WAVE_TICKS !== 0) return;
  for (const team of TEAMS) {
    const alive = state.units.filter((unit) => unit.team === team).length;
    for (let count = alive; count < armySize(config); count++) recruit(state, team, 40, random);
  }
}
