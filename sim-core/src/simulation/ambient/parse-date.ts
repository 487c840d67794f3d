/*
 * The standard defines only ISO dates, and each engine guesses at other texts in its own way. This parser gives
 * V8's answers on every engine, since games and replays were mostly made there. Outside ISO, V8 has no grammar:
 * each number goes to the time, the zone or the date, whichever expects one, and a word before the first number
 * is ignored.
 */

const ISO_DAY =
  /^(\d{4}|[+-]\d{6})(?!\d)(?:-(?:(0[1-9]|1[0-2])(?!\d)(?:-(?:(0[1-9]|[12]\d|3[01])(?!\d))?)?)?)?/;
const ISO_TIME = /^T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:(Z)|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/i;
/** A number, a word, or any other one character. */
const TOKEN = /\d+|[^\s!-@]+|[^]/g;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** In hours behind UTC. */
const ZONES = [
  ["z", "ut", "utc", "gmt"],
  [],
  [],
  [],
  ["edt"],
  ["est", "cdt"],
  ["cst", "mdt"],
  ["mst", "pdt"],
  ["pst"],
];
const MS_PER_400_YEARS = 146_097 * 86_400_000;

interface DateFields {
  /** The year, month and day, in the order of the text. */
  day: number[];
  monthByName?: number;
  /** The hour, minute, second and millisecond. */
  time: number[];
  /** 0 for AM, and 12 for PM. */
  halfDay?: number;
  zone?: { sign: number; hour: number; minute?: number };
}

const isNumber = (token = ""): boolean => /^\d/.test(token);
const isSign = (token = ""): boolean => token === "+" || token === "-";
const isDay = (value: number): boolean => value >= 1 && value <= 31;
const numberOf = (digits: string): number => Number(digits.replace(/^0+/, "").slice(0, 9));

function millisecondsOf(digits: string): number {
  const kept = String(numberOf(digits)).padStart(Math.min(digits.length, 9), "0");
  return Number(kept.padEnd(3, "0").slice(0, 3));
}

/** A comment in brackets becomes one token. */
function tokensOf(text: string): string[] {
  let depth = 0;
  return (text.toLowerCase().match(TOKEN) ?? []).filter((token) => {
    if (token === "(") return depth++ === 0;
    if (depth === 0) return true;
    if (token === ")") depth--;
    return false;
  });
}

/** Adds the tokens to the fields, and gives whether they can be a date. */
function readTokens(tokens: string[], fields: DateFields): boolean {
  const { day, time } = fields;
  let at = 0;
  let hasNumber = day.length > 0;
  const skip = (symbol: string): boolean => tokens[at] === symbol && ++at > 0;
  const timeExpects = (value: number): boolean => time.length > 0 && value < [60, 60, 1000][time.length - 1];
  const endTime = (...values: number[]): unknown => time.push(...[...values, 0, 0].slice(0, 4 - time.length));

  function readNumber(value: number): boolean {
    if (skip(":")) {
      if (skip(":")) return time.push(value, 0) === 2;
      skip(".");
      return time.push(value) <= 4;
    }
    if (skip(".") && timeExpects(value)) {
      if (!isNumber(tokens[at])) return false;
      endTime(value, millisecondsOf(tokens[at++]));
    } else if (fields.zone && fields.zone.minute === undefined && value < 60) fields.zone.minute = value;
    else if (timeExpects(value)) {
      endTime(value);
      return /^[\sz+-]?$/.test(tokens[at] ?? "");
    } else {
      skip("-");
      return day.push(value) <= 3;
    }
    return true;
  }

  function readWord(word: string): boolean {
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const hour = ZONES.findIndex((names: string[]) => names.includes(word));
    if ((word === "am" || word === "pm") && time.length > 0) fields.halfDay = word === "am" ? 0 : 12;
    else if (month > 0) {
      fields.monthByName = month;
      skip("-");
    } else if (hour >= 0 && hasNumber) fields.zone = { sign: -1, hour, minute: 0 };
    else return !hasNumber && !isNumber(tokens[at]);
    return true;
  }

  function readOffset(sign: number): boolean {
    const digits = isNumber(tokens[at]) ? tokens[at++] : "";
    const value = numberOf(digits);
    if (tokens[at] === ":") fields.zone = { sign, hour: value };
    else if (digits.length < 1 || digits.length > 4) return false;
    else if (digits.length <= 2) fields.zone = { sign, hour: value, minute: 0 };
    else fields.zone = { sign, hour: Math.floor(value / 100), minute: value % 100 };
    return true;
  }

  function readToken(token: string): boolean {
    const isUtc = fields.zone?.hour === 0 && fields.zone.minute === 0;
    if (isNumber(token)) return (hasNumber = readNumber(numberOf(token)));
    if (token >= "A" && token.trim()) return readWord(token);
    if (isSign(token) && (isUtc || time.length > 0)) return readOffset(token === "+" ? 1 : -1);
    return !hasNumber || !(isSign(token) || token === ")");
  }

  while (at < tokens.length) if (!readToken(tokens[at++])) return false;
  return day.length > 0;
}

function calendarDayOf(
  { day: [first, second = 1, third = 1], monthByName }: DateFields,
  isIso: boolean,
): number[] {
  if (isIso) return [first, second, third];
  let [year, month, day] = isDay(first) ? [third, first, second] : [first, second, third];
  if (monthByName)
    [year, month, day] = isDay(first) ? [second, monthByName, first] : [first, monthByName, second];
  if (year >= 0 && year < 100) year += year < 50 ? 2000 : 1900;
  return [year, month, day];
}

function timeOf(fields: DateFields, isIso: boolean): number {
  const { halfDay, zone } = fields;
  const [year, month, day] = calendarDayOf(fields, isIso);
  const [clockHour = 0, minute = 0, second = 0, ms = 0] = fields.time;
  const hour = halfDay === undefined ? clockHour : clockHour > 12 ? NaN : (clockHour % 12) + halfDay;
  const isTime =
    hour < 24 ? minute < 60 && second < 60 && ms < 1000 : hour === 24 && minute + second + ms === 0;
  if (!isTime || !isDay(day) || month < 1 || month > 12) return NaN;
  const offsetSeconds = zone ? (zone.hour * 3600 + (zone.minute ?? 0) * 60) | 0 : 0;
  if (offsetSeconds < 0) return NaN;
  // Date.UTC takes the years up to 99 for 1900 to 1999, and the calendar repeats after 400 years.
  const shift = Number(year >= 0 && year < 100);
  return (
    Date.UTC(
      year + 400 * shift,
      month - 1,
      day,
      hour,
      minute,
      second - (zone?.sign ?? 0) * offsetSeconds,
      ms,
    ) -
    shift * MS_PER_400_YEARS
  );
}

/** The text's time in milliseconds, or NaN. If it is local, which is taken for UTC, it says so. */
export function parseDate(text: string): { timeMs: number; isLocal: boolean } {
  const [start = "", ...day]: (string | undefined)[] = ISO_DAY.exec(text) ?? [];
  const fields: DateFields = { day: day.filter(Boolean).map(Number), time: [] };
  const rest = text.slice(start.length);
  const canBeIso = start !== "" && !start.endsWith("-");
  const isoTime = canBeIso && ISO_TIME.exec(rest);
  if (isoTime) {
    const [, hour, minute, second = 0, fraction = "0", utc, sign, zoneHour = 0, zoneMinute = 0] = isoTime;
    fields.time = [+hour, +minute, +second, millisecondsOf(fraction)];
    if (utc || sign) fields.zone = { sign: sign === "-" ? -1 : 1, hour: +zoneHour, minute: +zoneMinute };
  }
  const isIsoDay = canBeIso && rest === "";
  const isIso = isIsoDay || !!isoTime;
  const isValid = day[0] !== "-000000" && (isIso || readTokens(tokensOf(rest), fields));
  const timeMs = isValid ? timeOf(fields, isIso) : NaN;
  return { timeMs, isLocal: !isIsoDay && !fields.zone && !Number.isNaN(timeMs) };
}
