import { expect, it } from "vitest";
import { ENGINES, runOnEngine } from "../../../../scripts/engines.ts";
import { PORTABLE_MATH_VERSION } from "./index.ts";

// Recordings depend on these bits. A change of any of them is a new version of portable Math.
const DIGESTS_BY_VERSION = {
  1: {
    acos: "9ef100ed6df04192",
    acosh: "a87ac43dc9fe7d7c",
    asin: "c62e1019728a986f",
    asinh: "e480865281f98631",
    atan: "bc7df4ef3887e821",
    atan2: "9afeeb895db0391c",
    atanh: "e642ced3d2d0ffd0",
    cbrt: "47902768f65c9367",
    cos: "2ecc96feccbd5ddc",
    cosh: "299474a71389fca2",
    exp: "7cd3646da1ec13fd",
    expm1: "cf59c3486f18820e",
    hypot: "f215c6156493ba62",
    log: "a9d7b7713a280f98",
    log10: "3b98635e41f82d38",
    log1p: "7afa25c305c603b5",
    log2: "c53f42906b9ae0c8",
    pow: "b2a8e677a04439bc",
    sin: "88a112b7ec4d86f4",
    sinh: "293d9936e9668aba",
    tan: "fc0d1386428dc513",
    tanh: "86d32b5ac0427f7f",
  },
};

it.each(ENGINES)("portable Math gives its pinned results on %s", (engine) => {
  const digests = runOnEngine(engine, new URL("../testing/portable-digests.ts", import.meta.url));
  expect(digests).toEqual(DIGESTS_BY_VERSION[PORTABLE_MATH_VERSION]);
});
