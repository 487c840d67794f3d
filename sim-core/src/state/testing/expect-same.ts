import assert from "node:assert";
import { coreTypeOf } from "../../core-type.ts";
import { Wallet } from "./graphs.ts";

/** Checks that two graphs are alike in values, order, types and sharing. It shares no code with the codec. */
export function expectSameGraph(actual: unknown, expected: unknown): void {
  const partners = new Map<unknown, unknown>();
  const taken = new Set<unknown>();
  const pairs = [[actual, expected]];
  for (const [a, b] of pairs) {
    if (typeof b !== "object" || b === null) assert.strictEqual(a, b);
    else if (partners.has(b)) assert.ok(partners.get(b) === a, "a shared object was split");
    else {
      assert.ok(!taken.has(a), "two objects were merged");
      if (coreTypeOf(b) !== "Fixed") {
        partners.set(b, a);
        taken.add(a);
      }
      assert.strictEqual(Object.getPrototypeOf(a), Object.getPrototypeOf(b));
      const [partsOfA, partsOfB] = [partsOf(a as object), partsOf(b)];
      assert.strictEqual(partsOfA.length, partsOfB.length);
      partsOfB.forEach((part, index) => pairs.push([partsOfA[index], part]));
    }
  }
}

function partsOf(object: object): unknown[] {
  if (object instanceof Map) return [...object].flat();
  if (object instanceof Set) return [...object];
  if (object instanceof Date) return [object.getTime()];
  if (object instanceof Wallet) return [object.coins];
  if (object instanceof ArrayBuffer) return [...new Uint8Array(object)];
  if (object instanceof DataView)
    return [...new Uint8Array(object.buffer, object.byteOffset, object.byteLength)];
  return [Array.isArray(object) && object.length, ...Object.entries(object).flat()];
}
