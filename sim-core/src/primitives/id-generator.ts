import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { checkInteger } from "./check-integer.ts";
import { absorbSeed, absorbWords, type Seed, wordsToBigInt } from "./seed.ts";

// A stream and a count fill the 64 bits of an id, before they are scrambled one-to-one.
const MAX_STREAM = 0xff_ffff;
const IDS_PER_STREAM = 0x100_0000_0000;

/**
 * 64-bit ids that look random, and never repeat among all the streams of one seed. With a stream for each
 * player or system, none has to know how many ids the others have taken.
 */
export class IdGenerator {
  /** The mixed seed. */
  readonly hi: number = 0;
  readonly lo: number = 0;
  readonly stream: number;
  /** How many ids it has given. Read it only. */
  count = 0;

  constructor(seed: Seed, stream = 0) {
    checkInteger("The number of an id stream", stream, 0, MAX_STREAM);
    absorbSeed(this, seed);
    this.stream = stream;
  }

  get [CORE_TYPE](): string {
    return "IdGenerator";
  }

  /** An unsigned 64-bit integer. */
  next(): bigint {
    if (this.count >= IDS_PER_STREAM) {
      throw new RetickError(
        "limit",
        `Stream ${this.stream} has used all of its 2^40 ids. Use another stream.`,
      );
    }
    const id = { hi: this.hi, lo: this.lo };
    absorbWords(id, (this.stream << 8) | (this.count / 0x1_0000_0000), this.count);
    this.count++;
    return wordsToBigInt(id);
  }

  /** The next id as 16 hexadecimal digits, for JSON and for keys of objects. */
  nextText(): string {
    return this.next().toString(16).padStart(16, "0");
  }
}

coreClasses.IdGenerator = IdGenerator;
