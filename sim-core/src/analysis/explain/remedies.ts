export const MATH_REMEDY =
  'Set `ambient: "portable"` on the simulation, or call portableMath or Fixed there, so that every engine gives the same bits.';

export const HIDDEN_STATE_REMEDY =
  "Move what the step reads into the state, the config or the input: a module variable, a global, a cache, the " +
  "camera or the page. `retick check SIM` finds those that outlive a run or miss a restore.";

export const CONSTANT_REMEDY =
  'Store a key in the state, such as `kind: "archer"`, and look the object up when it is needed. If each holder ' +
  "is to have its own, store a copy.";

export const HOOK_REMEDY =
  "`save` and `inspect` may only read. Look for a lazy getter, a cache that they fill, a sort in place or a counter, " +
  "and do that work in `init` or `step`.";

export const LOAD_REMEDY =
  "Make `load` rebuild all that the game reads: each field that `save` leaves out, such as a derived one, and each " +
  "value that changes on the way, as through JSON.";

/** The methods of texts, numbers, dates and Intl, whose names read like `String#localeCompare`. */
const LOCALE_CALL = /^[\w.]+#/;

/** `text` starts with the name of the call, where that is known. */
export function ambientRemedy(text = ""): string {
  if (text.startsWith("ctx.ambient("))
    return "Each peer makes this read for itself, under every policy. Read it on one peer, and send the value as input.";
  return LOCALE_CALL.test(text)
    ? 'Order text with sortBy or compareKeys, keep dates in UTC, and format outside the step, or set `ambient: "portable"`.'
    : 'Take randomness from ctx.random and time from ctx.tick, pass outside values in as input, or set `ambient: "portable"`.';
}
