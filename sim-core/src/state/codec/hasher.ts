// The hash is the encoding without the bytes: the same walk feeds each tag, count, number and text as 32-bit words to
// XXH32's round function. A record's type and keys enter as one word that its shape has ready, and a block of memory
// as its own XXH32. Peers on different releases compare hashes, so what a value feeds must never change.
import type { Binary } from "../binary.ts";
import type { InlineSource, WalkShape } from "./compile-walk.ts";
import { Tag } from "./format.ts";
import { avalanche, hashBytes, mix, mixSource, mixText } from "./xxh32.ts";
import { layOutMemory } from "./memory-layout.ts";
import { Walker, type WalkOptions } from "./walker.ts";

/** A number enters as its high word and then its low word. A tag is the high word of a NaN, so none looks like a number. */
const TAG_WORD = 0x7ff8_0000;

// In a typed array the running hash is never boxed, also where an engine's small integers have 31 bits.
const FLOAT_LOW = 0;
const FLOAT_HIGH = 1;
const HASH = 2;

function createInlineSource(): InlineSource {
  const load = `hash = words[${HASH}];`;
  return {
    declare: "const { words, floats } = walker; let hash;",
    load: () => load,
    store: `words[${HASH}] = hash;`,
    writeShape: (shape) => load + mixSource(shape.digest),
    writeNumber: (name) => `if (typeof ${name} === "number" && ${name} === ${name}) {
      floats[0] = ${name}; ${mixSource(`words[${FLOAT_HIGH}]`)} ${mixSource(`words[${FLOAT_LOW}]`)}
    }`,
  };
}

export class Hasher extends Walker {
  readonly inlineSource = createInlineSource();
  private readonly words = new Int32Array(4);
  private readonly floats = new Float64Array(this.words.buffer);

  hash(value: unknown, saltHi: number, saltLo: number, options: WalkOptions): number {
    this.words[HASH] = mix(mix(TAG_WORD, saltHi), saltLo);
    this.walk(value, options);
    return avalanche(this.words[HASH]);
  }

  writeNumber(value: number): void {
    if (value !== value) return this.writeTag(Tag.nan);
    const { words } = this;
    this.floats[0] = value;
    words[HASH] = mix(mix(words[HASH], words[FLOAT_HIGH]), words[FLOAT_LOW]);
  }

  writeString(value: string): void {
    this.words[HASH] = mixText(mix(this.words[HASH], TAG_WORD | Tag.string), value);
  }

  writeShape(shape: WalkShape): void {
    this.words[HASH] = mix(this.words[HASH], shape.digest);
  }

  protected writeTag(tag: number): void {
    this.words[HASH] = mix(this.words[HASH], TAG_WORD | tag);
  }

  protected writeCount(count: number): void {
    this.words[HASH] = mix(this.words[HASH], count);
  }

  protected writeText(text: string): void {
    this.words[HASH] = mixText(this.words[HASH], text);
  }

  protected writeLabel(): void {}

  protected writeBlock(bytes: Uint8Array): void {
    this.writeCount(hashBytes(bytes));
  }

  protected reserveMemoryOffset(): void {}

  /** A resizable buffer hashes as a fixed one with the same bytes. */
  protected writeMemory(binaries: readonly Binary[]): void {
    this.writeLayout(layOutMemory(binaries, false));
  }
}
