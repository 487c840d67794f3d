/**
 * Freezes a set of functions, with constants that are new objects on each read. A hash covers which objects are
 * shared, so one constant kept in two places of a state would hash otherwise once a restore had copied it.
 */
export function withConstants<Name extends string, Value, Functions extends object>(
  makers: Record<Name, () => Value>,
  functions: Functions,
): Readonly<Record<Name, Value> & Functions> {
  // Getters in the literal itself would make V8 store it as a dictionary, and every call through it slower.
  for (const [name, get] of Object.entries<() => Value>(makers)) {
    Object.defineProperty(functions, name, { get, enumerable: true });
  }
  return Object.freeze(functions as Record<Name, Value> & Functions);
}
