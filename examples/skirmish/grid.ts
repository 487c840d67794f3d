import { Fixed, type Vec2 } from "retick";
import type { State, Team, Unit } from "./model.ts";

const CELL_SHIFT = 6;

const cellOf = (coordinate: Fixed): number => Fixed.toInt(coordinate) >> CELL_SHIFT;

/** Finds units by place. It is built afresh each tick, and so is no part of the state. */
export class Grid {
  readonly #columns: number;
  readonly #rows: number;
  readonly #cells: Record<Team, (Unit[] | undefined)[]>;

  constructor({ field, units }: State) {
    this.#columns = cellOf(field.size.x) + 1;
    this.#rows = cellOf(field.size.y) + 1;
    const cellCount = this.#columns * this.#rows;
    this.#cells = { blue: new Array(cellCount), red: new Array(cellCount) };
    for (const unit of units) {
      (this.#cells[unit.team][cellOf(unit.pos.y) * this.#columns + cellOf(unit.pos.x)] ??= []).push(unit);
    }
  }

  /** Visits each of a team's units within reach, and some that are a little further away. */
  around(team: Team, { x, y }: Vec2, reach: Fixed, visit: (unit: Unit) => void): void {
    const cells = this.#cells[team];
    const firstColumn = Math.max(0, cellOf(Fixed.sub(x, reach)));
    const lastColumn = Math.min(this.#columns - 1, cellOf(Fixed.add(x, reach)));
    const lastRow = Math.min(this.#rows - 1, cellOf(Fixed.add(y, reach)));
    for (let row = Math.max(0, cellOf(Fixed.sub(y, reach))); row <= lastRow; row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        cells[row * this.#columns + column]?.forEach(visit);
      }
    }
  }
}
