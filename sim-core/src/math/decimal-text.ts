const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
/** A number of more whole digits is out of range, and one of more leading zeros rounds to zero. */
const SIGNIFICANT_PLACES = 11;
/** Ten places tell any two values apart, since 10^-10 is less than 2^-32. */
const DISTINCT_PLACES = 10;
/** Each of the 32 fraction bits adds one decimal place. */
const EXACT_PLACES = 32;

const powerOfTen = (exponent: number): bigint => BigInt("1" + "0".repeat(exponent));
const divideRounded = (dividend: bigint, divisor: bigint): bigint =>
  (2n * dividend + divisor) / (2n * divisor);

/** The nearest raw value, halves away from zero, which may be out of range. Undefined if it is no decimal. */
export function decimalToRaw(text: string): bigint | undefined {
  const match = DECIMAL.exec(text.trim());
  if (!match) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  const wholeDigits = digits.length - fraction.length + Number(exponent);
  if (digits === "" || wholeDigits < -SIGNIFICANT_PLACES) return 0n;
  const places = digits.length - Math.min(wholeDigits, SIGNIFICANT_PLACES);
  const scaled = BigInt(digits) << 32n;
  const size = places > 0 ? divideRounded(scaled, powerOfTen(places)) : scaled * powerOfTen(-places);
  return sign === "-" ? -size : size;
}

/** Rounds to that many places, halves away from zero. */
export function rawToPlaces(raw: bigint, places: number): string {
  const scaled = divideRounded((raw < 0n ? -raw : raw) * powerOfTen(places), 1n << 32n);
  const digits = String(scaled).padStart(places + 1, "0");
  const sign = raw < 0n && scaled > 0n ? "-" : "";
  return sign + (places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`);
}

/** Every digit of the value. */
export function rawToDecimal(raw: bigint): string {
  return rawToPlaces(raw, EXACT_PLACES).replace(/\.?0*$/, "");
}

/** The fewest digits that read back as the same value. */
export function rawToShortDecimal(raw: bigint): string {
  for (let places = 0; places < DISTINCT_PLACES; places++) {
    const text = rawToPlaces(raw, places);
    if (decimalToRaw(text) === raw) return text;
  }
  return rawToPlaces(raw, DISTINCT_PLACES);
}
