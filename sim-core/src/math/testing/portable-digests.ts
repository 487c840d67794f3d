import { Random } from "../../primitives/random.ts";
import { absorbWords, wordsToBigInt } from "../../primitives/seed.ts";
import { portableMath } from "../portable/index.ts";

const CALLS = 20_000;
const bits = new DataView(new ArrayBuffer(8));

function argumentFor(random: Random): number {
  const fraction = random.nextFloat() * 2 - 1;
  bits.setBigUint64(0, random.nextU64());
  const anyDouble = bits.getFloat64(0);
  return random.pick([
    fraction,
    fraction * 10,
    fraction * 800,
    fraction * 1e7,
    fraction / 1e7,
    1 + fraction / 100,
    Math.round(fraction * 70),
    anyDouble,
  ]);
}

/** For each function, a digest of the bits of its results on arguments of every size. */
export default function portableDigests(): Record<string, string> {
  const digests = Object.entries(portableMath).map(([name, each]) => {
    const random = new Random(name);
    const digest = { hi: 0, lo: 0 };
    for (let call = 0; call < CALLS; call++) {
      const result = each(argumentFor(random), argumentFor(random));
      bits.setFloat64(0, result);
      // The language leaves the bits of a NaN to the engine.
      if (Number.isNaN(result)) absorbWords(digest, -1, -1);
      else absorbWords(digest, bits.getInt32(0), bits.getInt32(4));
    }
    return [name, wordsToBigInt(digest).toString(16)];
  });
  return Object.fromEntries(digests);
}
