import { Fixed, type StepContext, type Vec2 } from "retick";

export type Team = "blue" | "red";
export type Kind = "soldier" | "archer" | "mortar";

export interface Unit {
  id: number;
  team: Team;
  kind: Kind;
  squad: number;
  hp: number;
  pos: Vec2;
  vel: Vec2;
  heading: Fixed;
  readyAtTick: number;
}

/** An arrow or a shell. It does its damage where it lands. */
export interface Shot {
  id: number;
  team: Team;
  kind: Kind;
  pos: Vec2;
  vel: Vec2;
  ticksLeft: number;
}

export interface Blast {
  id: number;
  pos: Vec2;
  ticksLeft: number;
}

export interface Flag {
  id: string;
  pos: Vec2;
  owner: Team | null;
  /** From -FULL_CONTROL for red to FULL_CONTROL for blue. */
  control: number;
}

export interface Player {
  base: Vec2;
  /** The id of the flag that each squad is sent to. */
  squadGoals: string[];
  score: number;
  losses: number;
}

export interface Rock {
  pos: Vec2;
  radius: Fixed;
}

export interface State {
  players: Record<Team, Player>;
  flags: Flag[];
  units: Unit[];
  shots: Shot[];
  blasts: Blast[];
  field: { size: Vec2; rocks: Rock[] };
  nextId: number;
}

export interface Order {
  team: Team;
  squad: number;
  flag: string;
}

export type Input = { orders: Order[] } | null;

export interface Config {
  /** Of both armies together. The field grows with it. */
  units?: number;
}

export type Context = StepContext<Input, Config>;

export const TEAMS: readonly Team[] = ["blue", "red"];
export const SQUAD_COUNT = 5;
export const DEFAULT_UNIT_COUNT = 200;
export const FULL_CONTROL = 20;
export const FLAG_RADIUS = Fixed.fromInt(56);
export const BLAST_TICKS = 24;

export const KINDS = {
  soldier: { hp: 160, speed: Fixed.parse("1.3"), range: Fixed.fromInt(22), damage: 9, reloadTicks: 40 },
  archer: { hp: 90, speed: Fixed.parse("1.15"), range: Fixed.fromInt(95), damage: 8, reloadTicks: 56 },
  mortar: { hp: 220, speed: Fixed.parse("0.85"), range: Fixed.fromInt(125), damage: 12, reloadTicks: 130 },
} as const;

export function armySize(config: Config): number {
  return Math.ceil((config.units ?? DEFAULT_UNIT_COUNT) / 2);
}
