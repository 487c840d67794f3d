import { type Game, GROUND, HEIGHT, WIDTH } from "./game.ts";

type Art = Record<"sprites" | "tiles", CanvasImageSource>;

const CELL = 16;
const [RUNNING, JUMPING, COIN, SPARK] = [0, 3, 4, 11];

export function paint(pen: OffscreenCanvasRenderingContext2D, art: Art, game: Game): void {
  /** Puts the middle of a sheet's cell at a point. */
  function stamp(sheet: CanvasImageSource, cell: number, x: number, y: number, facing = 1): void {
    pen.save();
    pen.translate(x, y);
    pen.scale(facing, 1);
    pen.drawImage(sheet, cell * CELL, 0, CELL, CELL, -CELL / 2, -CELL / 2, CELL, CELL);
    pen.restore();
  }

  const zoom = pen.canvas.width / WIDTH;
  pen.setTransform(zoom, 0, 0, zoom, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.fillStyle = "#8ecdf0";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  pen.fillStyle = "#79b9a8";
  pen.beginPath();
  pen.arc(50, 190, 85, 0, 2 * Math.PI);
  pen.arc(190, 190, 105, 0, 2 * Math.PI);
  pen.fill();
  for (let x = CELL / 2; x < WIDTH; x += CELL)
    for (const row of [0, 1]) stamp(art.tiles, row, x, GROUND + (row + 1) * CELL);

  for (const { x, y } of game.coins) stamp(art.sprites, COIN, x, y);
  for (const { x, y, angle, age } of game.sparks) {
    const radians = (angle * Math.PI) / 180;
    stamp(art.sprites, SPARK, x + age * Math.cos(radians), y + age * Math.sin(radians));
  }
  pen.fillStyle = "#17324a";
  pen.font = "bold 10px sans-serif";
  pen.textAlign = "center";
  game.foxes.forEach(({ id, x, y, facing, score }, seat) => {
    stamp(art.sprites, y < GROUND ? JUMPING : RUNNING + ((x >> 3) % 3), x, y, facing);
    pen.fillText(id, x, y - 11);
    pen.fillText(`${id} ${score}`, (WIDTH * (seat + 1)) / 4, 16);
  });
}
