import { equalBytes } from "../bits/equal-bytes.ts";
import { type Binary, bytesOf } from "../state/binary.ts";
import { type Fields, isObject, storedKindOf, typeNameOf } from "../state/kinds.ts";

/** All that a decoded object holds, in order. */
function contentsOf(object: object): unknown[] {
  switch (storedKindOf(object)) {
    case "array":
      return object as unknown[];
    case "map":
      return [...(object as Map<unknown, unknown>)].flat();
    case "set":
      return [...(object as Set<unknown>)];
    case "date":
      return [Number(object)];
    default:
      return [...Object.keys(object), ...Object.values(object as Fields)];
  }
}

/**
 * Says whether anything differs under two values of decoded states, and not what. It looks at the nearest objects
 * first and remembers its answers, so asking for each row of a tree is cheap even where all point at one large world.
 */
export class QuickDifference {
  /** An object of the first state, with the one that it is known to equal, or to differ from. */
  private readonly equal = new Map<object, object>();
  private readonly unequal = new Map<object, object>();

  differ(a: unknown, b: unknown): boolean {
    if (!isObject(a) || !isObject(b)) return !Object.is(a, b);
    const assumed = new Map<object, object>();
    const queue: object[] = [];
    const differAtOnce = (left: unknown, right: unknown): boolean => {
      if (!isObject(left) || !isObject(right)) return !Object.is(left, right);
      if (this.unequal.get(left) === right) return true;
      if (this.equal.get(left) === right) return false;
      // One object that stands for two is a change of what is shared.
      if (assumed.has(left)) return assumed.get(left) !== right;
      assumed.set(left, right);
      queue.push(left);
      return false;
    };
    const differInside = (left: object): boolean => {
      const right = assumed.get(left)!;
      if (
        Object.getPrototypeOf(left) !== Object.getPrototypeOf(right) &&
        typeNameOf(left) !== typeNameOf(right)
      )
        return true;
      if (storedKindOf(left) === "binary")
        return !equalBytes(bytesOf(left as Binary), bytesOf(right as Binary));
      const [ours, theirs] = [contentsOf(left), contentsOf(right)];
      if (ours.length !== theirs.length) return true;
      for (let at = 0; at < ours.length; at++) if (differAtOnce(ours[at], theirs[at])) return true;
      return false;
    };

    let differs = differAtOnce(a, b);
    for (let at = 0; !differs && at < queue.length; at++) differs = differInside(queue[at]);
    if (differs) this.unequal.set(a, b);
    else for (const [left, right] of assumed) this.equal.set(left, right);
    return differs;
  }
}
