export type Method = (this: unknown, ...args: unknown[]) => unknown;

/** A method to replace for a while, and how to make its replacement. */
export type Patch = [owner: object, key: string, replace: (native: Method) => Method];

/** Runs work with built-in methods replaced. One that the engine lacks is left out. */
export async function withPatches<Result>(
  patches: readonly Patch[],
  work: () => Promise<Result>,
): Promise<Result> {
  const undo: (() => void)[] = [];
  for (const [owner, key, replace] of patches) {
    const native: unknown = Reflect.get(owner, key);
    if (typeof native !== "function") continue;
    Reflect.set(owner, key, replace(native as Method));
    undo.push(() => Reflect.set(owner, key, native));
  }
  try {
    return await work();
  } finally {
    for (const restore of undo) restore();
  }
}
