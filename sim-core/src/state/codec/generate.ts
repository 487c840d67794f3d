let isForbidden = false;
let serial = 0;

/**
 * Runs `body` with the given names in scope and gives what it returns, or undefined where a content policy
 * forbids code from text. Text from a state or a file must enter `body` through `quote` alone.
 */
export function generate<Code>(scope: Record<string, unknown>, body: string): Code | undefined {
  if (isForbidden) return undefined;
  let factory: (...values: unknown[]) => Code;
  try {
    // Engines share compiled code and type feedback among equal sources; the serial keeps them apart.
    factory = new Function(...Object.keys(scope), `"use strict"; // ${serial++}\n${body}`) as typeof factory;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) throw error;
    isForbidden = true;
    return undefined;
  }
  return factory(...Object.values(scope));
}

export function quote(text: string): string {
  return JSON.stringify(text);
}

/** Code that returns `mismatch` unless the loop, such as "in object", gives just the `keys` of its scope. */
export function keyCheckSource(loop: string, keyCount: number, mismatch: string): string {
  return `{
    let index = 0;
    for (const key ${loop}) if (index === ${keyCount} || key !== keys[index++]) return ${mismatch};
    if (index !== ${keyCount}) return ${mismatch};
  }`;
}
