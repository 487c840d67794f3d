import { Fixed, Vec2 } from "retick";
import { COLOURS, MALLET_RADIUS, PUCK_RADIUS, RINK, SIDES, type State } from "./simulation/rink.ts";

type Pen = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

function disc(pen: Pen, pos: Vec2, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(Fixed.toNumber(pos.x), Fixed.toNumber(pos.y), radius, 0, 2 * Math.PI);
  pen.fill();
}

function paintRink(pen: Pen): void {
  pen.fillStyle = COLOURS.ice;
  pen.fillRect(0, 0, RINK.width, RINK.height);
  pen.strokeStyle = COLOURS.line;
  pen.lineWidth = 2;
  pen.strokeRect(RINK.width / 2, -2, RINK.width, RINK.height + 4);
  for (const x of [0, RINK.width / 2, RINK.width]) {
    pen.beginPath();
    pen.arc(x, RINK.height / 2, (RINK.goalBottom - RINK.goalTop) / 2, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** Paints live play, the page's replays, and the picture in Retick's app. */
export function render(canvas: HTMLCanvasElement | OffscreenCanvas, { puck, mallets, score }: State): void {
  const pen = canvas.getContext("2d") as Pen;
  const scale = canvas.width / RINK.width;
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  paintRink(pen);
  pen.font = "600 30px system-ui, sans-serif";
  pen.textAlign = "center";
  for (const side of SIDES) {
    pen.fillStyle = COLOURS[side];
    pen.fillText(String(score[side]), RINK.width / 2 + (side === "left" ? -32 : 32), 40);
    pen.fillRect(side === "left" ? 0 : RINK.width - 4, RINK.goalTop, 4, RINK.goalBottom - RINK.goalTop);
    disc(pen, mallets[side].pos, MALLET_RADIUS, COLOURS[side]);
    disc(pen, mallets[side].pos, MALLET_RADIUS / 2, "#0005");
  }
  disc(pen, puck.pos, PUCK_RADIUS, COLOURS.puck);
}

/** The planted fault: it means to draw a crisper puck, but rounds the game's own position instead of a copy. */
export function snapPuckToPixels({ puck }: State): void {
  puck.pos = Vec2.create(Fixed.round(puck.pos.x), Fixed.round(puck.pos.y));
}
