import type { LeftOut } from "../gaps.ts";
import { isDictionary } from "./format.ts";

interface HiddenMember extends LeftOut {
  /** Whether the object still has it. */
  isThere(): boolean;
}

/** What a codec's audits have found so far. Audits sample, so a walk also relies on what earlier ones found. */
export class HiddenMembers {
  hasAny = false;
  /** A word for each kind of gap that the codec has met, hidden or not. */
  readonly kinds = new Set<string>();
  private readonly members = new WeakMap<object, Map<string | undefined, HiddenMember>>();
  /** The lists of keys that an object with an enumerable accessor has had. All dictionaries count as one. */
  private readonly accessorShapes = new Set<string>();

  /** When it grows, a walk may have read an accessor, and generated code may go on doing so. */
  get accessorShapeCount(): number {
    return this.accessorShapes.size;
  }

  /** `owner` has the member, where that is not `object`, the one that has a path. */
  add(object: object, kind: LeftOut["kind"], key?: string | symbol, owner = object): void {
    const name = key === undefined ? undefined : String(key);
    const members = this.members.get(object) ?? new Map<string | undefined, HiddenMember>();
    if (members.has(name)) return;
    const isThere = (): boolean => {
      const descriptor = key === undefined ? {} : Object.getOwnPropertyDescriptor(owner, key);
      const isOrdinary = descriptor?.enumerable && "value" in descriptor;
      return descriptor !== undefined && !(isOrdinary && (kind === "accessor" || kind === "non-enumerable"));
    };
    members.set(name, { kind, key: name, isThere });
    this.members.set(object, members);
    this.hasAny = true;
    this.kinds.add(kind);
  }

  of(object: object): LeftOut[] | undefined {
    const members = this.members.get(object);
    return members && [...members.values()].filter((member) => member.isThere());
  }

  addAccessorShape(keys: readonly string[]): void {
    this.accessorShapes.add(isDictionary(keys) ? "" : `,${keys}`);
  }

  mayHaveAccessors(keys: readonly string[]): boolean {
    return this.accessorShapes.size > 0 && this.accessorShapes.has(isDictionary(keys) ? "" : `,${keys}`);
  }
}
