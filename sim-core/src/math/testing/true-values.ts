// The true values of the elementary functions, by schoolbook series in BigInt with 1,400 fraction bits: enough to
// reduce the largest double to an angle. It shares no method with the code that it checks.

const BITS = 1400n;
/** The series stop this far before the last bit, which keeps them quick. */
const SLACK = 1200n;
export const UNIT = 1n << BITS;

const mul = (a: bigint, b: bigint): bigint => (a * b) >> BITS;
const div = (a: bigint, b: bigint): bigint => (a << BITS) / b;
const abs = (a: bigint): bigint => (a < 0n ? -a : a);
const bitLength = (a: bigint): bigint => BigInt(abs(a).toString(2).length);

function sqrt(a: bigint): bigint {
  if (a === 0n) return 0n;
  let root = 1n << ((bitLength(a) + BITS) / 2n + 1n);
  for (let next; (next = (root + div(a, root)) >> 1n) < root;) root = next;
  return root;
}

/** atanh, or atan if `sign` is -1, of a small value. */
function oddSeries(x: bigint, sign: bigint, slack = SLACK): bigint {
  const factor = sign * mul(x, x);
  let sum = 0n;
  for (let power = x, n = 1n; abs(power) > (abs(x) >> (BITS - slack)) + 1n; n += 2n) {
    sum += power / n;
    power = mul(power, factor);
  }
  return sum;
}

/** The terms of e^x, summed by their power modulo 4. */
function exponentialTerms(x: bigint): bigint[] {
  const sums = [0n, 0n, 0n, 0n];
  for (let term = UNIT, n = 0; n < 70; term = mul(term, x) / BigInt(++n)) sums[n % 4] += term;
  return sums;
}

const PI = 16n * oddSeries(UNIT / 5n, -1n, 0n) - 4n * oddSeries(UNIT / 239n, -1n, 0n);
const LN2 = 2n * oddSeries(UNIT / 3n, 1n);

function exp(x: bigint): bigint {
  return exponentialTerms(x % LN2).reduce((a, b) => a + b) << (x / LN2);
}

function log(x: bigint): bigint {
  const doublings = bitLength(x + x / 2n) - BITS - 1n;
  const near = x >> doublings;
  return doublings * LN2 + 2n * oddSeries(div(near - UNIT, near + UNIT), 1n);
}

function sinCos(x: bigint): [bigint, bigint] {
  const [even, odd, evenNegative, oddNegative] = exponentialTerms(x % PI);
  const sign = (x / PI) % 2n === 0n ? 1n : -1n;
  return [sign * (odd - oddNegative), sign * (even - evenNegative)];
}

const hypot = (a: bigint, b: bigint): bigint => sqrt(mul(a, a) + mul(b, b));

function atan2(y: bigint, x: bigint): bigint {
  if (x < 0n) return (y < 0n ? -PI : PI) - atan2(y, -x);
  if (y === 0n) return 0n;
  return 4n * abs(y) > x ? 2n * atan2(y, x + hypot(x, y)) : oddSeries(div(y, x), -1n);
}

const otherLeg = (x: bigint): bigint => sqrt(UNIT - mul(x, x));

export const trueValues = {
  sin: (x: bigint) => sinCos(x)[0],
  cos: (x: bigint) => sinCos(x)[1],
  tan: (x: bigint) => div(...sinCos(x)),
  asin: (x: bigint) => atan2(x, otherLeg(x)),
  acos: (x: bigint) => atan2(otherLeg(x), x),
  atan: (x: bigint) => atan2(x, UNIT),
  atan2,
  exp,
  expm1: (x: bigint) => exp(x) - UNIT,
  log,
  log1p: (x: bigint) => log(UNIT + x),
  log2: (x: bigint) => div(log(x), LN2),
  log10: (x: bigint) => div(log(x), log(10n * UNIT)),
  pow: (x: bigint, y: bigint) => exp(mul(log(x), y)),
  cbrt: (x: bigint) => (x < 0n ? -1n : 1n) * exp(log(abs(x)) / 3n),
  hypot,
  sinh: (x: bigint) => (exp(x) - exp(-x)) / 2n,
  cosh: (x: bigint) => (exp(x) + exp(-x)) / 2n,
  tanh: (x: bigint) => div(exp(2n * x) - UNIT, exp(2n * x) + UNIT),
  asinh: (x: bigint) => (x < 0n ? -1n : 1n) * log(abs(x) + hypot(x, UNIT)),
  acosh: (x: bigint) => log(x + sqrt(mul(x, x) - UNIT)),
  atanh: (x: bigint) => log(div(UNIT + x, UNIT - x)) / 2n,
};

/** A finite double, exactly. */
export function fromDouble(value: number): bigint {
  let doublings = 0n;
  for (; !Number.isInteger(value); doublings++) value *= 2;
  return BigInt(value) << (BITS - doublings);
}

/** How many last places of a double lie between it and a true value. */
export function lastPlacesOff(value: number, truth: bigint): number {
  const lastPlace = bitLength(truth) - 53n;
  const subnormalPlace = BITS - 1074n;
  const error = abs(fromDouble(value) - truth) << 20n;
  return Number(error >> (lastPlace > subnormalPlace ? lastPlace : subnormalPlace)) / 2 ** 20;
}
