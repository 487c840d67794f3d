const FEW_OBJECTS = 8;
const MOST_DISPLACED = 8;
const NO_OBJECT = {};

/**
 * Numbers the objects of one walk and recognises those that come again. A Map would do, at twice the cost of
 * the rest of the walk, so two cheaper tests come first:
 *
 * 1. While objects come in the order of the walk before, each is known to be new.
 * 2. After that, objects are looked up by a fingerprint of their contents, in a table of integers. An object
 *    has one fingerprint throughout a walk, so only objects whose fingerprints collide need the Map.
 *
 * The objects of the last walk, and at most as many of earlier ones, stay referenced until the next one.
 */
export class ObjectNumbers {
  count = 0;
  /** The first objects that stand where the last walk had others, which are the likeliest to be new. */
  readonly displaced: object[] = [];
  /** This walk's objects up to `count`, and after that the rest of the last walk's. No object is in it twice. */
  private readonly objects: object[] = [];
  private fingerprints = new Int32Array(FEW_OBJECTS * 2);
  private followsLastWalk = true;
  /** The numbers of the objects that came again, in order; the last walk's serve as guesses. */
  private readonly repeats: number[] = [];
  private repeatCount = 0;
  /** Open addressing; a slot holds an object's number plus one. */
  private slots = new Int32Array(0);
  /** -1 until this walk needs the table. */
  private slotMask = -1;
  /** Kept between walks, since filling it costs more than reading it. `objects` tells whether an entry still holds. */
  private readonly collisions = new Map<object, number>();

  /** Between walks, the count of the last one. */
  get lastCount(): number {
    return this.objects.length;
  }

  /** Between walks, those of the last one. */
  get lastObjects(): readonly object[] {
    return this.objects;
  }

  /** Returns the number of an object that came before, or -1 for a new one, which gets the next number. */
  visit(object: object, fingerprint: number): number {
    const { count, objects } = this;
    if (this.followsLastWalk && count < objects.length && objects[count] === object) {
      this.fingerprints[count] = fingerprint;
      this.count = count + 1;
      return -1;
    }
    return this.visitUnexpected(object, fingerprint);
  }

  repeatedInLastWalk(): Set<object> {
    return new Set(this.repeats.map((index) => this.objects[index]));
  }

  /** Lets go of the objects of the last walk. The list keeps its length, so that the next walk need not grow it. */
  forget(): void {
    this.objects.fill(NO_OBJECT);
    if (this.collisions.size > 0) this.collisions.clear();
  }

  /** Must follow every walk, also one that failed. */
  finishWalk(): void {
    if (this.objects.length > this.count) this.objects.length = this.count;
    if (this.repeats.length > this.repeatCount) this.repeats.length = this.repeatCount;
    if (this.collisions.size > this.count) this.collisions.clear();
    if (this.displaced.length > 0) this.displaced.length = 0;
    this.count = this.repeatCount = 0;
    this.followsLastWalk = true;
    this.slotMask = -1;
  }

  private visitUnexpected(object: object, fingerprint: number): number {
    const { count, objects, repeats, repeatCount } = this;
    const guess = repeatCount < repeats.length ? repeats[repeatCount] : count;
    const known = guess < count && objects[guess] === object ? guess : this.findOrEnter(object, fingerprint);
    if (known >= 0) return (repeats[this.repeatCount++] = known);

    if (count === this.fingerprints.length) {
      const grown = new Int32Array(count * 2);
      grown.set(this.fingerprints);
      this.fingerprints = grown;
    }
    if (objects[count] !== object && this.displaced.length < MOST_DISPLACED) this.displaced.push(object);
    this.followsLastWalk = false;
    this.fingerprints[count] = fingerprint;
    objects[this.count++] = object;
    return -1;
  }

  private findOrEnter(object: object, fingerprint: number): number {
    const { count } = this;
    if (count < FEW_OBJECTS) {
      for (let index = 0; index < count; index++) if (this.objects[index] === object) return index;
      return -1;
    }
    if (count * 2 > this.slotMask) this.buildTable();
    // Objects that are recognised by their order skip the table, so from here on none may be.
    this.followsLastWalk = false;
    return this.probe(object, fingerprint, count);
  }

  private buildTable(): void {
    const { count, objects } = this;
    const size = 4 << (31 - Math.clz32(Math.max(count * 2, objects.length)));
    if (size > this.slots.length) this.slots = new Int32Array(size);
    else this.slots.fill(0, 0, size);
    this.slotMask = size - 1;
    for (let index = 0; index < count; index++) this.probe(objects[index], this.fingerprints[index], index);
  }

  private probe(object: object, fingerprint: number, newIndex: number): number {
    const { slots, slotMask } = this;
    for (let slot = (fingerprint ^ (fingerprint >>> 15)) & slotMask; ; slot = (slot + 1) & slotMask) {
      const index = slots[slot] - 1;
      if (index < 0) {
        slots[slot] = newIndex + 1;
        return -1;
      }
      if (this.fingerprints[index] !== fingerprint) continue;
      if (this.objects[index] === object) return index;
      const collision = this.collisions.get(object);
      if (collision === newIndex) return -1;
      if (collision !== undefined && collision < newIndex && this.objects[collision] === object)
        return collision;
      this.collisions.set(object, newIndex);
      return -1;
    }
  }
}

/** How many leading fields or elements go into a fingerprint. */
export const FINGERPRINT_FIELDS = 6;

export function mixFingerprint(fingerprint: number, field: unknown): number {
  if (typeof field !== "number") return fingerprint;
  return Math.imul(((fingerprint << 11) | (fingerprint >>> 21)) ^ (field * 65_537), 0x2c1b_3c6d);
}

/** `fingerprint = mixFingerprint(fingerprint, field)`, for generated code. */
export function fingerprintSource(field: string): string {
  const rotated = "((fingerprint << 11) | (fingerprint >>> 21))";
  return `if (typeof ${field} === "number") fingerprint = Math.imul(${rotated} ^ (${field} * 65537), 0x2c1b3c6d);`;
}
