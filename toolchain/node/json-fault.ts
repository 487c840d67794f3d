/* JSON.parse does not say on every engine where it stopped, so a second pass finds the place. */

export interface JsonFault {
  offset: number;
  expected: string;
}

const SPACE = /[ \t\r\n]*/y;
const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN})*"`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const TOKEN = new RegExp(String.raw`[[\]{}:,]|${STRING}|${NUMBER}|true|false|null`, "y");

type Place = "value" | "firstValue" | "key" | "firstKey" | "colon" | "after";

function expectedAt(place: Place, closer: string | undefined): string {
  if (place === "after") return closer ? `a comma or ${closer}` : "nothing more";
  if (place === "colon") return "a colon";
  return place === "key" || place === "firstKey" ? "a name in double quotes" : "a value";
}

/** The place after `token`, or nothing if the token cannot stand here. */
function advance(place: Place, token: string, closers: string[]): Place | undefined {
  const closer = closers.at(-1);
  if (token === closer && ["after", "firstValue", "firstKey"].includes(place)) {
    closers.pop();
    return "after";
  }
  if (place === "after") return token === "," && closer ? (closer === "]" ? "value" : "key") : undefined;
  if (place === "colon") return token === ":" ? "value" : undefined;
  if (place === "key" || place === "firstKey") return token.startsWith('"') ? "colon" : undefined;
  if (token !== "[" && token !== "{") return "]}:,".includes(token) ? undefined : "after";
  closers.push(token === "[" ? "]" : "}");
  return token === "[" ? "firstValue" : "firstKey";
}

export function findJsonFault(text: string): JsonFault | undefined {
  const closers: string[] = [];
  let place: Place = "value";
  for (let offset = 0; ;) {
    SPACE.lastIndex = offset;
    const start = (TOKEN.lastIndex = offset + SPACE.exec(text)![0].length);
    const isAtEnd = start === text.length;
    if (isAtEnd && place === "after" && closers.length === 0) return undefined;
    const token = TOKEN.exec(text)?.[0];
    const next: Place | undefined = token === undefined ? undefined : advance(place, token, closers);
    if (!next) return { offset: isAtEnd ? offset : start, expected: expectedAt(place, closers.at(-1)) };
    place = next;
    offset = TOKEN.lastIndex;
  }
}
