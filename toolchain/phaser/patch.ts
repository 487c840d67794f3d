// Phaser has no hooks for stepping a game by hand, so the adapter replaces methods, on the recorded game's own objects
// wherever it can. Many of those are private and absent from Phaser's types.

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Internal = any;

type Method = (...args: Internal[]) => Internal;

/** Replaces a method, if there is one. `replacement` gets the original bound to the object that it was called on. */
export function wrapMethod(
  owner: Internal,
  name: string,
  replacement: (original: Method, args: Internal[], self: Internal) => unknown,
): void {
  const original: unknown = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = function (this: unknown, ...args: unknown[]): unknown {
    return replacement((...given) => original.apply(this, given), args, this);
  };
}

export function withProperties<Result>(owner: object, properties: object, work: () => Result): Result {
  const originals = Object.entries(properties).map(([name, value]) => {
    const original = Object.getOwnPropertyDescriptor(owner, name);
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
    return [name, original] as const;
  });
  try {
    return work();
  } finally {
    for (const [name, original] of originals) {
      if (original) Object.defineProperty(owner, name, original);
      else Reflect.deleteProperty(owner, name);
    }
  }
}

/** The named fields that an object has, as plain data. With `skipsEmpty`, none that is 0, false or "". */
export function fieldsOf(object: Internal, names: readonly string[], skipsEmpty = false): Internal {
  const fields: Record<string, unknown> = {};
  for (const name of names) {
    const value: unknown = object[name];
    if (skipsEmpty ? value : value !== undefined) fields[name] = value;
  }
  return fields;
}
