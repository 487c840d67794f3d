import { Fixed, Vec2, type Scene, type ScenePoint } from "retick";
import { BLAST_TICKS, FLAG_RADIUS, FULL_CONTROL, KINDS, TEAMS } from "./model.ts";
import type { Blast, Flag, Rock, Shot, State, Team, Unit } from "./model.ts";

type Outline = readonly (readonly [forward: number, sideways: number])[];

const COLOURS = {
  blue: { body: "#4aa8ff", light: "#c4e2ff" },
  red: { body: "#ff6b57", light: "#ffd0c4" },
  neutral: "#8793a1",
  night: "#0d1218",
  ground: "#151d26",
  gridLine: "#1b2530",
  rock: "#27323e",
  rockTop: "#323f4d",
  fire: "#ffc857",
} as const;

// prettier-ignore
const OUTLINES = {
  archer: [[9, 0], [-6, 6.5], [-3, 0], [-6, -6.5]],
  mortar: [[8, 4], [4, 8], [-7, 8], [-7, -8], [4, -8], [8, -4]],
} as const;

const GRID_COLUMNS = 20;
const SCOREBOARD_HEIGHT = 56;

function placed(outline: Outline, pos: Vec2, heading: number): ScenePoint[] {
  const { x, y } = Vec2.toNumbers(pos);
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return outline.map(([ahead, aside]) => ({
    x: x + ahead * cos - aside * sin,
    y: y + ahead * sin + aside * cos,
  }));
}

function ring(radius: number, corners: number, share = 1): Outline {
  return Array.from({ length: corners + 1 }, (_, corner) => {
    const angle = (corner / corners) * share * 2 * Math.PI;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
}

function drawGround(scene: Scene, width: number, height: number): void {
  const pitch = width / GRID_COLUMNS;
  scene.rect(0, 0, width, height, { fill: COLOURS.ground });
  for (let x = pitch; x < width; x += pitch) scene.line(x, 0, x, height, { stroke: COLOURS.gridLine });
  for (let y = pitch; y < height; y += pitch) scene.line(0, y, width, y, { stroke: COLOURS.gridLine });
}

function drawRock(scene: Scene, rock: Rock, turn: number): void {
  const radius = Fixed.toNumber(rock.radius);
  scene.polygon(placed(ring(radius * 1.1, 7), rock.pos, turn), { fill: COLOURS.rock, of: rock });
  const top = ring(radius * 0.62, 5).map(([x, y]) => [x + radius * 0.18, y] as const);
  scene.polygon(placed(top, rock.pos, turn), { fill: COLOURS.rockTop, of: rock });
}

function drawFlag(scene: Scene, flag: Flag): void {
  const { x, y } = Vec2.toNumbers(flag.pos);
  const colour = flag.owner ? COLOURS[flag.owner].body : COLOURS.neutral;
  const progress = ring(Fixed.toNumber(FLAG_RADIUS), 48, flag.control / FULL_CONTROL);
  scene.circle(x, y, FLAG_RADIUS, { fill: colour, opacity: 0.13, of: flag });
  scene.polyline(placed(progress, flag.pos, -Math.PI / 2), {
    stroke: COLOURS[flag.control > 0 ? "blue" : "red"].body,
    lineWidth: 2,
    opacity: 0.7,
  });
  scene.text(x, y, flag.id, { fill: colour, size: 38, align: "center", opacity: 0.55, of: flag });
}

function drawBase(scene: Scene, { players, flags }: State, team: Team): void {
  const { base, squadGoals } = players[team];
  const { body, light } = COLOURS[team];
  for (const { pos } of flags.filter((flag) => squadGoals.includes(flag.id))) {
    scene.line(base.x, base.y, pos.x, pos.y, { stroke: body, opacity: 0.16 });
  }
  scene.circle(base.x, base.y, 60, { fill: body, opacity: 0.08 });
  scene.polygon(placed(ring(36, 6), base, 0), {
    fill: COLOURS.night,
    stroke: body,
    lineWidth: 2,
    of: players[team],
  });
  scene.polygon(placed(ring(18, 6), base, 0), { fill: body, stroke: light, of: players[team] });
}

function drawUnit(scene: Scene, unit: Unit): void {
  const { body, light } = COLOURS[unit.team];
  const { x, y } = Vec2.toNumbers(unit.pos);
  const heading = Fixed.toNumber(unit.heading);
  const style = { fill: body, stroke: COLOURS.night, of: unit };
  if (unit.kind === "soldier") scene.circle(x, y, 6, style);
  else scene.polygon(placed(OUTLINES[unit.kind], unit.pos, heading), style);
  if (unit.kind !== "archer") {
    const reach = unit.kind === "mortar" ? 13 : 9;
    scene.line(x, y, x + reach * Math.cos(heading), y + reach * Math.sin(heading), {
      stroke: light,
      lineWidth: 1.5,
    });
  }
  const health = unit.hp / KINDS[unit.kind].hp;
  if (health < 0.75) scene.rect(x - 7, y - 12, 14 * health, 2, { fill: health < 0.3 ? COLOURS.fire : light });
}

function drawShot(scene: Scene, shot: Shot): void {
  const { x, y } = Vec2.toNumbers(shot.pos);
  const vel = Vec2.toNumbers(shot.vel);
  const stroke = shot.kind === "mortar" ? COLOURS.fire : COLOURS[shot.team].light;
  scene.line(x - vel.x * 4, y - vel.y * 4, x, y, { stroke, opacity: 0.8, of: shot });
  if (shot.kind === "mortar") scene.circle(x, y, 3, { fill: COLOURS.fire, of: shot });
}

function drawBlast(scene: Scene, blast: Blast): void {
  const life = blast.ticksLeft / BLAST_TICKS;
  const radius = 30 - 20 * life * life;
  scene.circle(blast.pos.x, blast.pos.y, radius, { fill: COLOURS.fire, opacity: 0.45 * life, of: blast });
  scene.circle(blast.pos.x, blast.pos.y, radius, { stroke: COLOURS.fire, opacity: life });
}

function drawScores(scene: Scene, { players: { blue, red } }: State, width: number, height: number): void {
  const share = (blue.score + 1) / (blue.score + red.score + 2);
  const [left, length, size] = [width * 0.2, width * 0.6, height * 0.42];
  scene.text(0, -height / 2, `BLUE ${blue.score}`, {
    fill: COLOURS.blue.body,
    size,
    align: "left",
    of: blue,
  });
  scene.text(width, -height / 2, `${red.score} RED`, {
    fill: COLOURS.red.body,
    size,
    align: "right",
    of: red,
  });
  scene.rect(left, -height * 0.55, length, height * 0.1, { fill: COLOURS.red.body });
  scene.rect(left, -height * 0.55, length * share, height * 0.1, { fill: COLOURS.blue.body });
}

export function draw(state: State, scene: Scene): void {
  const { x: width, y: height } = Vec2.toNumbers(state.field.size);
  const top = (SCOREBOARD_HEIGHT * width) / 1000;
  scene.view(-top / 4, -top, width + top / 2, height + top * 1.25, { background: COLOURS.night });
  drawGround(scene, width, height);
  for (const team of TEAMS) drawBase(scene, state, team);
  for (const flag of state.flags) drawFlag(scene, flag);
  state.field.rocks.forEach((rock, index) => drawRock(scene, rock, index));
  for (const unit of state.units) drawUnit(scene, unit);
  for (const shot of state.shots) drawShot(scene, shot);
  for (const blast of state.blasts) drawBlast(scene, blast);
  drawScores(scene, state, width, top);
}
