// The peer: Q32.32 as it is written first, with a BigInt for each raw value.

export interface BigVec3 {
  x: bigint;
  y: bigint;
  z: bigint;
}

const ONE = 1n << 32n;
const PI = 0x3243f6a88n;

export const add = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, a + b);
export const mul = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, (a * b) >> 32n);
export const div = (a: bigint, b: bigint): bigint => BigInt.asIntN(64, (a << 32n) / b);

/** Newton's method, started just above the root. */
export function sqrt(a: bigint): bigint {
  const square = a << 32n;
  let root = BigInt(Math.ceil(Math.sqrt(Number(square)))) + 1n;
  while (root * root > square) root = (root + square / root) >> 1n;
  return root;
}

/** The Taylor series to the 15th power, on the angle within a quarter turn. */
export function sin(angle: bigint): bigint {
  const halfTurns = (angle + (angle < 0n ? -PI : PI) / 2n) / PI;
  const rest = angle - halfTurns * PI;
  const square = mul(rest, rest);
  let sum = ONE;
  for (let power = 15n; power > 1n; power -= 2n) sum = ONE - mul(sum, square) / (power * (power - 1n));
  return mul(sum, halfTurns & 1n ? -rest : rest);
}

export const dot = (a: BigVec3, b: BigVec3): bigint => add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z));

export function normalize(v: BigVec3): BigVec3 {
  const length = sqrt(dot(v, v)) || ONE;
  return { z: div(v.z, length), y: div(v.y, length), x: div(v.x, length) };
}
