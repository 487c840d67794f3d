/** The first byte of each value. docs/state-encoding.md has the grammar. */
export const Tag = {
  undefined: 0x00,
  null: 0x01,
  false: 0x02,
  true: 0x03,
  int16: 0x04,
  int32: 0x05,
  float64: 0x06,
  nan: 0x07,
  string: 0x08,
  knownString: 0x09,
  bigint: 0x0a,
  wideFixed: 0x0b,
  reference: 0x0c,
  array: 0x0d,
  holes: 0x0e,
  map: 0x0f,
  set: 0x10,
  date: 0x11,
  binary: 0x12,
  record: 0x13,
  knownRecord: 0x14,
  dictionary: 0x15,
  saved: 0x16,
  later: 0x17,
  /** Only at the end of the memory section, and from replay format 2 on. */
  resizable: 0x18,
  /** This and the next are from replay format 2 on. */
  opaque: 0x19,
  /** Only as the first byte, of a value that has gaps. */
  partial: 0x1a,
} as const;

/** The tag and the length of the value that it wraps. */
export const PARTIAL_HEAD_BYTES = 5;

/** Whether decoding gives something less than what was encoded. */
export const isPartial = (bytes: Uint8Array): boolean => bytes[0] === Tag.partial;

/** From here to `SMALL_INTEGER_TAG`, the tag itself holds the number of a known shape. */
export const SMALL_SHAPE_TAG = 0x40;
/** From here on, the tag itself holds an integer from 0 to 127. */
export const SMALL_INTEGER_TAG = 0x80;

/** A container this deep has its contents written later, which bounds the call stack for any data. */
export const MAX_DEPTH = 64;
/** An object with more keys is written as a dictionary, without a shape. */
const MAX_SHAPE_KEYS = 128;
/** `load` needs its data whole, so saved instances cannot be postponed like other deep containers. */
export const MAX_SAVED_DEPTH = 256;
export const MAX_OBJECTS = 4_000_000;
/** Maps and Sets together. Each takes several times the memory of an object, as does a binary. */
export const MAX_COLLECTIONS = 1_000_000;
export const MAX_BINARIES = 1_000_000;
/** A view that lies past the end of a shrunken buffer is made by growing that buffer for a moment, by this much in all. */
export const MAX_BYTES_PAST_END = 2 ** 28;
/** Of one array, Map, Set or dictionary. V8 holds no more in a Map. Holes do not count. */
export const MAX_ENTRIES = 2 ** 24;
/** Engines reserve memory for runs of holes up to this length, so a run counts toward `MAX_HOLES` with at most this many. */
export const LONGEST_STORED_RUN = 1024;
export const MAX_HOLES = 2 ** 24;
/** Of a value without its memory section. It bounds what many collections, each within its limit, add up to. */
export const MAX_VALUE_BYTES = 2 ** 26;
/** Of all the shapes in one value. */
export const MAX_TOTAL_SHAPE_KEYS = 1_000_000;
/** Different ones in a value. The decoder makes a prototype for each. */
export const MAX_CLASS_NAMES = 100_000;
/** The list only tells the user what is not hashed, so the encoder drops the rest of a longer one. */
export const MAX_LEFT_OUT = 1_000_000;
export const MAX_BIGINT_DIGITS = 1 << 18;

/** Objects that are keyed by numbers or have very many keys would each bring a shape of their own. */
export function isDictionary(keys: readonly string[]): boolean {
  if (keys.length === 0) return false;
  const firstCharacter = keys[0].charCodeAt(0);
  return keys.length > MAX_SHAPE_KEYS || (firstCharacter >= 0x30 && firstCharacter <= 0x39);
}
