import { cos, sin, tan } from "./circular.ts";
import { exp, expm1 } from "./exponential.ts";
import { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
import { acos, asin, atan, atan2 } from "./inverse-circular.ts";
import { log, log10, log1p, log2 } from "./logarithm.ts";
import { cbrt, hypot, pow } from "./power.ts";

/** Recordings store how an engine's results differ from these, so any change of a result needs a new version. */
export const PORTABLE_MATH_VERSION = 1;

/**
 * Every `Math` function whose result the language leaves to the engine, built from operations that it does not:
 * the same bits everywhere, nearly always those of the double nearest to the true result.
 */
export const portableMath = /* @__PURE__ */ Object.freeze({
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atan2,
  atanh,
  cbrt,
  cos,
  cosh,
  exp,
  expm1,
  hypot,
  log,
  log10,
  log1p,
  log2,
  pow,
  sin,
  sinh,
  tan,
  tanh,
});
