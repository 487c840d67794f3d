import { Fixed } from "retick";

export interface Ship {
  speed: Fixed;
  cargo: number;
  seed: bigint;
  bySpeed: Map<unknown, string>;
  gauge: { set(value: Fixed): void };
}

export const isFaster = (a: Ship, b: Ship): boolean => Fixed.gt(a.speed, b.speed);
