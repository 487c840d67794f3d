// The rules of a lockstep game, which know nothing of Retick. They have a bug on purpose: docs/walkthrough.md finds it.
export const WIDTH = 256;
export const HEIGHT = 176;
export const GROUND = 144;

export interface Settings {
  sparks: boolean;
}
export interface Move {
  run: number;
  jump: boolean;
}
interface Point {
  x: number;
  y: number;
}

export class Fox {
  y = GROUND;
  fall = 0;
  facing = 1;
  score = 0;
  id: string;
  x: number;

  constructor(id: string, x: number) {
    this.id = id;
    this.x = x;
  }

  move({ run, jump }: Move): void {
    if (jump && this.y === GROUND) this.fall = -6.5;
    this.facing = run || this.facing;
    this.x = Math.max(8, Math.min(WIDTH - 8, this.x + run));
    this.fall += 0.25;
    this.y = Math.min(GROUND, this.y + this.fall);
    if (this.y === GROUND) this.fall = 0;
  }
}

export class Game {
  foxes = [new Fox("ann", 40), new Fox("bob", 128), new Fox("cy", 216)];
  coins: Point[] = [];
  sparks: (Point & { angle: number; age: number })[] = [];
  seed: number;
  settings: Settings;

  constructor(seed: number, settings: Settings) {
    this.seed = seed;
    this.settings = settings;
    while (this.coins.length < 5) this.coins.push(this.place());
  }

  update(moves: Move[]): void {
    this.sparks = this.sparks.filter((spark) => ++spark.age < 40);
    this.foxes.forEach((fox, seat) => fox.move(moves[seat]));
    for (const fox of this.foxes) {
      const coin = this.coins.find(({ x, y }) => Math.abs(x - fox.x) < 8 && Math.abs(y - fox.y) < 10);
      if (coin) this.collect(fox, coin);
    }
  }

  collect(fox: Fox, coin: Point): void {
    fox.score++;
    if (fox.score % 5 === 0 && this.settings.sparks) this.celebrate(coin);
    const next = this.place();
    coin.x = next.x;
    coin.y = next.y;
  }

  celebrate({ x, y }: Point): void {
    for (let count = 0; count < 8; count++) {
      const angle = this.random(360);
      this.sparks.push({ x, y, angle, age: 0 });
    }
  }

  place(): Point {
    return { x: 16 + this.random(WIDTH - 32), y: GROUND - this.random(80) };
  }

  /** A whole number below `limit`. All peers start with one seed, so they draw the same numbers. */
  random(limit: number): number {
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed % limit;
  }
}
