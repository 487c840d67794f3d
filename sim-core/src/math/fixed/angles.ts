// These treat `Fixed.PI` as half a turn exactly, so that angles made of it come out whole.
import { add, mod, sub } from "./arithmetic.ts";
import { type Fixed, narrow, nearest, toNumber } from "./representation.ts";

const HALF_TURN = 3.1415926534682512;

export function toRadians(degrees: Fixed): Fixed {
  return nearest((toNumber(degrees) / 180) * HALF_TURN);
}

export function toDegrees(radians: Fixed): Fixed {
  return nearest((toNumber(radians) / HALF_TURN) * 180);
}

/** The same direction, above -PI and at most PI. */
export function wrapAngle(angle: Fixed): Fixed {
  const turn = narrow(2 * HALF_TURN);
  const rest = mod(angle, turn);
  if (toNumber(rest) > HALF_TURN) return sub(rest, turn);
  return toNumber(rest) <= -HALF_TURN ? add(rest, turn) : rest;
}
