import { ABSENT, compilePath, type PathReader, type PathSegment, readChild } from "../../state/index.ts";
import { type WatchKind, watchedValueOf, type WatchedField } from "./watched-field.ts";
import { Origins, partFor } from "./origins.ts";
import type { Activation, CodePosition, TraceObserver } from "./site.ts";

/** Finds the last write to a field of a live state, in one step. */
export class FieldWatch implements TraceObserver {
  private readonly segments: readonly PathSegment[];
  private readonly watchKind: WatchKind;
  private readonly root: unknown;
  private readonly oldObjects: ReadonlySet<object>;
  private readonly readHolder: PathReader;
  private readonly origins: Origins;
  private holder: unknown;
  private value: unknown;
  private look: unknown;
  private lastChange: Activation | undefined;
  /** Whether the holder came to its path during the step, as one of two swapped buffers does. */
  private hasMoved = false;

  /** `root` is the state before the step, and `oldObjects` all that it holds. */
  constructor({ segments, watchKind, move }: WatchedField, root: unknown, oldObjects: ReadonlySet<object>) {
    this.segments = segments;
    this.watchKind = watchKind;
    this.root = root;
    this.oldObjects = oldObjects;
    const moved = move?.from && move.depth < segments.length ? compilePath(move.from)(root) : undefined;
    const read = compilePath(segments.slice(moved ? move!.depth : 0, -1));
    this.readHolder = moved ? () => read(moved) : read;
    this.origins = new Origins(segments.at(-1) ?? { kind: "random" }, watchKind, oldObjects);
    this.holder = this.readHolder(root);
    this.value = this.valueIn(this.holder);
    this.look = watchedValueOf(this.value, watchKind);
  }

  touching(object: object): void {
    this.origins.touching(object);
  }

  finished(activation: Activation, result: unknown): void {
    this.origins.finished(activation, result);
    if (activation.site.kind === "literal") return;
    const holder = this.readHolder(this.root);
    const value = this.valueIn(holder);
    if (holder !== this.holder && this.oldObjects.has(holder as object)) {
      this.hasMoved = true;
      // What was written so far went to the object that has now left the path.
      this.lastChange &&= activation;
    }
    this.holder = holder;
    // Reading an order takes long, and it cannot change unless its container is touched.
    const isUntouched = value === this.value && !activation.touched?.includes(value as object);
    if (this.watchKind === "order" && isUntouched) return;
    const look = watchedValueOf(value, this.watchKind);
    if (!Object.is(look, this.look)) this.lastChange = activation;
    this.value = value;
    this.look = look;
  }

  /** `root` is the state after the step. */
  writeIn(root: unknown): CodePosition | undefined {
    const chain = [root];
    for (const segment of this.segments) chain.push(readChild(chain.at(-1), segment));
    const holder = chain.at(-2);
    const value = chain.at(-1);
    const own = this.origins.placeOf(holder);
    const isSwappedBuffer = this.hasMoved && this.segments.at(-1)?.kind === "index";
    if (own && (isSwappedBuffer || !this.oldObjects.has(holder as object))) return own;
    if (this.lastChange && Object.is(this.look, watchedValueOf(value, this.watchKind)))
      return { activation: this.lastChange };
    return own ?? this.nearestBirth(chain);
  }

  private valueIn(holder: unknown): unknown {
    const segment = this.segments.at(-1);
    return segment ? readChild(holder, segment) : holder;
  }

  /** An old object that was put in a new place was put there by the expression that made its new parent. */
  private nearestBirth(chain: readonly unknown[]): CodePosition | undefined {
    for (let depth = Math.max(0, chain.length - 2); depth >= 0; depth--) {
      const activation = chain[depth] === ABSENT ? undefined : this.origins.birthOf(chain[depth]);
      const segment = this.segments[depth] as PathSegment | undefined;
      if (activation)
        return { activation, offset: segment && partFor(activation, chain[depth], segment).offset };
    }
    return undefined;
  }
}
