export const MATH_REMEDY =
  'Set `ambient: "portable"` on the simulation, or call portableMath or Fixed there, so that every engine gives exactly the same result.';

export const HIDDEN_STATE_REMEDY =
  "Move everything that the step reads into the state, the config or the input. Look for a module variable, a global, a cache, the " +
  "camera or the DOM. `retick check SIM` finds values that are left over from an earlier run or lost by a restore.";

export const CONSTANT_REMEDY =
  'Store a key in the state, such as `kind: "archer"`, and look the object up when it is needed. If each entity ' +
  "needs its own object, store a copy.";

export const HOOK_REMEDY =
  "`save` and `inspect` must not change anything. Look for a lazy getter, a cache that they fill, an in-place sort or a counter, " +
  "and do that work in `init` or `step`.";

export const LOAD_REMEDY =
  "Make `load` rebuild everything that the game reads. Check each field that `save` leaves out, such as a derived one, and each " +
  "value that saving changes, as JSON can.";

/** The methods of texts, numbers, dates and Intl, whose names read like `String#localeCompare`. */
const LOCALE_CALL = /^[\w.]+#/;

/** `text` starts with the name of the call, where that is known. */
export function ambientRemedy(text = ""): string {
  if (text.startsWith("ctx.ambient("))
    return "Each peer reads this value for itself, whatever the `ambient` option is. Read it on one peer, and send the value as input.";
  return LOCALE_CALL.test(text)
    ? 'Sort strings with sortBy or compareKeys, keep dates in UTC, and format text outside the step, or set `ambient: "portable"`.'
    : 'Take randomness from ctx.random and time from ctx.tick, pass outside values in as input, or set `ambient: "portable"`.';
}
