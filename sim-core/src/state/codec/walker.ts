import type { WideFixed } from "../../math/wide-fixed.ts";
import type { Binary } from "../binary.ts";
import type { Fields } from "../kinds.ts";
import { Family, isDataField, SAVED_KEY, type RecordType } from "../classes.ts";
import type { LeftOut } from "../gaps.ts";
import { HoleSkipper } from "../sparse.ts";
import { Auditor, type AuditScope } from "./auditor.ts";
import {
  compileWalk,
  type InlineSource,
  type FieldWalker,
  type WalkCode,
  type WalkShape,
} from "./compile-walk.ts";
import {
  isDictionary,
  MAX_BIGINT_DIGITS,
  LONGEST_STORED_RUN,
  MAX_BINARIES,
  MAX_COLLECTIONS,
  MAX_DEPTH,
  MAX_ENTRIES,
  MAX_HOLES,
  MAX_SAVED_DEPTH,
  Tag,
} from "./format.ts";
import { HiddenMembers } from "./hidden-members.ts";
import { elementsWithout, entriesWithout, type Ignored } from "./ignored.ts";
import { FINGERPRINT_FIELDS, ObjectNumbers, mixFingerprint } from "./object-numbers.ts";
import type { MemoryLayout } from "./memory-layout.ts";
import { overLimit, Refusal, tooLarge, USE_TYPED_ARRAYS, type OpenSave } from "./refusal.ts";
import { Shape, ShapeTable, USES_BEFORE_COMPILING } from "./shapes.ts";
import type { TypeTable } from "./type-table.ts";

const USE_FEWER = "Use fewer and larger ones";
const matchesNothing: WalkCode = () => false;
const alwaysTrue = (): boolean => true;
/** New code runs slowly until the engine has optimized it, which a walker that is used once rarely earns back. */
const USES_IN_A_FIRST_WALK = 4096;

const SYMBOL_TYPE: RecordType = { family: Family.unregistered, name: "Symbol" };

export interface WalkOptions {
  scope: AuditScope;
  ignored?: Ignored | undefined;
  /** Looks at each field's descriptor before it reads the field. */
  isCareful?: boolean;
}

/**
 * Goes through a value in the order of the byte format and hands each part to a subclass. The encoder and the
 * hash are both walkers, so they cover the same things.
 *
 * Most objects have the same keys as many others. A type with a list of keys is a shape, and a shape that comes
 * often gets generated code (compile-walk.ts). A `guess` is the shape of the previous object in the same field or
 * array; its code is tried first, which saves listing the keys. Methods return the next guess.
 *
 * Asking whether a field is an accessor costs far more than reading it. So it is asked of the first objects of each
 * shape, and of all objects of a shape in which an audit has ever found one; such a shape gets no code.
 *
 * The walk is recursive down to `MAX_DEPTH`. The contents of deeper containers are postponed to its end.
 */
export abstract class Walker implements FieldWalker {
  abstract readonly inlineSource: InlineSource;
  depth = 0;
  /** Whether the last walk met an opaque value, an unregistered class or a field to leave out. See also `listLeftOut`. */
  hasGaps = false;
  protected opaqueCount = 0;
  needsCare: ((object: object) => boolean) | undefined;
  /** Outermost first. After a refusal it still tells where the walk was. */
  openSaves: OpenSave[] = [];
  private binaries: Binary[] = [];
  private readonly types: TypeTable;
  readonly objectNumbers = new ObjectNumbers();
  private readonly auditor: Auditor;
  private readonly hidden: HiddenMembers;
  private shapes = new ShapeTable(matchesNothing);
  /** The instances of a class mostly have one shape, wherever they stand. */
  private lastShapes = new WeakMap<RecordType, WalkShape>();
  private accessorShapeCount = 0;
  private dictionaryCount = 0;
  private ignored: Ignored | undefined;
  private isCareful = false;
  private readonly noShape = new Shape({ family: Family.plain, name: "" }, [], matchesNothing);
  private isFirstWalk = true;
  private storedHoleCount = 0;
  private collectionCount = 0;
  private rootGuess = this.noShape;
  /** Each writes the contents of a container that was too deep. */
  private postponed: (() => void)[] = [];

  constructor(types: TypeTable, hidden = new HiddenMembers()) {
    this.types = types;
    this.hidden = hidden;
    this.auditor = new Auditor(hidden);
  }

  abstract writeNumber(value: number): void;
  abstract writeString(value: string): void;
  abstract writeShape(shape: WalkShape): void;
  protected abstract writeTag(tag: number): void;
  protected abstract writeCount(count: number): void;
  protected abstract writeText(text: string): void;
  /** A name that is shown and not hashed. */
  protected abstract writeLabel(label: string): void;
  protected abstract writeBlock(bytes: Uint8Array): void;
  /** Called after the tag of the first binary. */
  protected abstract reserveMemoryOffset(): void;
  /** Called after the value, if it has binaries. */
  protected abstract writeMemory(binaries: readonly Binary[]): void;

  /** What the objects of the last walk have besides what it wrote, each with its object's number. */
  listLeftOut(): [number, LeftOut][] {
    const { hidden, types, ignored } = this;
    const list: [number, LeftOut][] = [];
    if (!hidden.hasAny && types.privateClassCount === 0 && !ignored) return list;
    this.objectNumbers.lastObjects.forEach((object, number) => {
      const rule = types.ruleOf(object);
      if ("hasPrivate" in rule && rule.hasPrivate) list.push([number, { kind: "private" }]);
      for (const member of hidden.of(object) ?? []) list.push([number, member]);
      if (rule.kind === "saved") return;
      for (const key of ignored?.get(object) ?? []) {
        if (rule.kind !== "record" && rule.kind !== "value") {
          list.push([number, { kind: "ignored", key: rule.kind === "array" ? String(key) : undefined }]);
          break;
        }
        if (typeof key === "string") list.push([number, { kind: "ignored", key }]);
      }
    });
    return list;
  }

  protected walk(root: unknown, { scope, ignored, isCareful = false }: WalkOptions): void {
    if (this.accessorShapeCount !== this.hidden.accessorShapeCount) {
      this.accessorShapeCount = this.hidden.accessorShapeCount;
      this.shapes = new ShapeTable(matchesNothing);
      this.forgetGuesses();
    }
    if (this.shapes.forgetIfLarge()) this.forgetGuesses();
    this.hasGaps = false;
    this.opaqueCount = 0;
    this.ignored = ignored;
    this.isCareful = isCareful || (scope === "first" && this.isFirstWalk);
    this.needsCare = this.isCareful ? alwaysTrue : ignored && ignored.has.bind(ignored);
    if (this.openSaves.length > 0) this.openSaves = [];
    this.auditor.startWalk(scope, this.objectNumbers.lastCount);
    this.depth = this.storedHoleCount = this.collectionCount = 0;
    try {
      this.rootGuess = this.writeGuessed(root, this.rootGuess);
      if (this.postponed.length > 0) this.writePostponed();
      if (this.binaries.length > 0) this.writeMemory(this.binaries);
      if (scope !== "none") this.auditor.auditDisplaced(this.objectNumbers, this.types);
    } finally {
      this.isFirstWalk = false;
      this.objectNumbers.finishWalk();
      if (this.postponed.length > 0) this.postponed = [];
      if (this.binaries.length > 0) this.binaries = [];
    }
  }

  private forgetGuesses(): void {
    this.rootGuess = this.noShape;
    this.lastShapes = new WeakMap();
  }

  /** Returns whether the object is new. Otherwise it has written a reference to it. */
  enter(object: object, fingerprint: number): boolean {
    const known = this.objectNumbers.visit(object, fingerprint);
    if (known >= 0) {
      this.writeTag(Tag.reference);
      this.writeCount(known);
      return false;
    }
    if (this.objectNumbers.count >= this.auditor.nextCount) this.audit(object);
    return true;
  }

  writeValue(value: unknown, guess: WalkShape): WalkShape {
    if (typeof value === "object" && value !== null) return this.writeObject(value, guess);
    if (typeof value === "number") this.writeNumber(value);
    else if (typeof value === "string") this.writeString(value);
    else if (typeof value === "boolean") this.writeTag(value ? Tag.true : Tag.false);
    else if (value === null) this.writeTag(Tag.null);
    else if (value === undefined) this.writeTag(Tag.undefined);
    else if (typeof value === "bigint") this.writeBigInt(value);
    else if (typeof value === "symbol") this.writeAs({ description: value.description }, SYMBOL_TYPE);
    else this.writeOpaque("function");
    return guess;
  }

  private writeOpaque(label: string): void {
    this.hasGaps = true;
    this.opaqueCount++;
    this.hidden.kinds.add(label);
    this.writeTag(Tag.opaque);
    this.writeLabel(label);
  }

  private writeGuessed(value: unknown, guess: WalkShape): WalkShape {
    return typeof value === "object" && value !== null && guess.code(value)
      ? guess
      : this.writeValue(value, guess);
  }

  private audit(object: object): void {
    this.auditor.audit(object, this.types.ruleOf(object), this.objectNumbers.count);
  }

  private writeBigInt(value: bigint): void {
    const digits = value.toString(16);
    if (digits.length > MAX_BIGINT_DIGITS) {
      const what = `a BigInt past the limit of ${MAX_BIGINT_DIGITS} hex digits`;
      throw tooLarge(value, what, "Store its bytes in a typed array");
    }
    this.writeTag(Tag.bigint);
    this.writeText(digits);
  }

  private writeObject(object: object, guess: WalkShape): WalkShape {
    // With its length read first, an engine knows an array's prototype without asking for it.
    if (Array.isArray(object) && object.length >= 0 && Object.getPrototypeOf(object) === Array.prototype) {
      return this.writeArray(object, guess);
    }
    const rule = this.types.ruleOf(object);
    switch (rule.kind) {
      case "record":
        return this.writeRecord(object as Fields, rule.type) ?? guess;
      case "array":
        return this.writeArray(object as unknown[], guess);
      case "map":
      case "set":
        return this.writeCollection(object as Set<unknown>, rule.kind, guess);
      case "wideFixed":
        this.writeTag(Tag.wideFixed);
        this.writeNumber((object as WideFixed).hi);
        this.writeNumber((object as WideFixed).lo | 0);
        break;
      case "date":
        if (!this.enter(object, (object as Date).getTime() | 0)) break;
        this.writeTag(Tag.date);
        this.writeNumber((object as Date).getTime());
        break;
      case "binary":
        if (!this.enter(object, 0)) break;
        if (this.binaries.length === MAX_BINARIES)
          throw overLimit(object, MAX_BINARIES, "typed arrays, views and buffers", USE_FEWER);
        this.writeTag(Tag.binary);
        if (this.binaries.push(object as Binary) === 1) this.reserveMemoryOffset();
        break;
      case "saved":
        this.writeSaved(object, rule.name, () => rule.entry.save(object));
        break;
      case "value":
        this.writeAs(rule.fieldsOf(object), rule.type, object);
        break;
      case "opaque":
        this.writeOpaque(rule.name);
    }
    return guess;
  }

  /** Returns whether the contents follow at once. Otherwise the caller must postpone them. */
  private startContainer(): boolean {
    if (this.depth < MAX_DEPTH) return true;
    this.writeTag(Tag.later);
    return false;
  }

  private writeRecord(record: Fields, type: RecordType): WalkShape | undefined {
    const last = this.lastShapes.get(type);
    if (last?.code(record)) return last;
    const keys = Object.keys(record);
    if (type.family === Family.user && keys.length === 1 && keys[0] === SAVED_KEY) {
      return void this.writeSaved(record, type.name, () => record[SAVED_KEY]);
    }
    if (type.family === Family.unregistered) this.hasGaps = true;
    const isLikeLast =
      last?.keys.length === keys.length && keys.every((key, index) => key === last.keys[index]);
    const shape = isLikeLast ? last : isDictionary(keys) ? undefined : this.shapes.shapeOf(type, keys);
    if (shape && !isLikeLast) this.lastShapes.set(type, shape);
    const useCount = shape ? ++shape.useCount : ++this.dictionaryCount;
    if (useCount <= USES_BEFORE_COMPILING) this.auditor.auditFields(record);
    const mayHaveAccessors = this.isCareful || this.hidden.mayHaveAccessors(keys);
    if (mayHaveAccessors || this.ignored?.has(record)) {
      const kept = mayHaveAccessors ? keys.filter((key) => this.isData(record, key)) : keys;
      if (kept.length < keys.length) this.hidden.addAccessorShape(keys);
      return void this.writeAs(record, type, record, kept);
    }
    if (!shape) return void this.writeDictionary(record, record, type, keys);
    if (
      !shape.isCompileTried &&
      useCount >= (this.isFirstWalk ? USES_IN_A_FIRST_WALK : USES_BEFORE_COMPILING)
    ) {
      shape.isCompileTried = true;
      const prototype = Object.getPrototypeOf(record) as object | null;
      shape.code = compileWalk(this, shape, prototype, this.noShape) ?? matchesNothing;
    }
    if (!shape.code(record)) this.writeShaped(record, record, shape);
    return shape;
  }

  private isData(record: object, key: string): boolean {
    if (isDataField(record, key)) return true;
    this.hidden.add(record, "accessor", key);
    return false;
  }

  /** Writes `object` as a record of these fields, without the ignored ones. */
  private writeAs(
    fields: Fields,
    type: RecordType,
    object: object = fields,
    keys = Object.keys(fields),
  ): void {
    const ignoredKeys = this.ignored?.get(object);
    const kept = ignoredKeys ? keys.filter((key) => !ignoredKeys.has(key)) : keys;
    if (type.family === Family.unregistered) this.hasGaps = true;
    if (isDictionary(kept)) this.writeDictionary(object, fields, type, kept);
    else this.writeShaped(object, fields, this.shapes.shapeOf(type, kept));
  }

  private writeShaped(object: object, fields: Fields, shape: WalkShape): void {
    const { keys } = shape;
    let fingerprint = shape.digest;
    for (let index = 0; index < keys.length && index < FINGERPRINT_FIELDS; index++) {
      fingerprint = mixFingerprint(fingerprint, fields[keys[index]]);
    }
    if (!this.enter(object, fingerprint)) return;
    const isNow = this.startContainer();
    this.writeShape(shape);
    if (isNow) this.writeFields(fields, keys, false);
    else this.postponed.push(this.writeFields.bind(this, fields, keys, false));
  }

  private writeDictionary(object: object, fields: Fields, type: RecordType, keys: string[]): void {
    if (!this.enter(object, keys.length)) return;
    checkSize(object, keys.length);
    const isNow = this.startContainer();
    this.writeTag(Tag.dictionary);
    this.writeType(type);
    this.writeCount(keys.length);
    if (isNow) this.writeFields(fields, keys, true);
    else this.postponed.push(() => this.writeFields(fields, keys, true));
  }

  protected writeType({ family, name }: RecordType): void {
    this.writeCount(family);
    if (family === Family.unregistered) this.writeLabel(name);
    else if (family >= Family.user) this.writeText(name);
  }

  private writeFields(record: Fields, keys: readonly string[], withKeys: boolean): void {
    let guess = this.noShape;
    this.depth++;
    for (const key of keys) {
      if (withKeys) this.writeText(key);
      guess = this.writeGuessed(record[key], guess);
    }
    this.depth--;
  }

  private writeArray(array: unknown[], guess: WalkShape): WalkShape {
    let fingerprint = array.length;
    for (let index = 0; index < array.length && index < FINGERPRINT_FIELDS; index++) {
      fingerprint = mixFingerprint(fingerprint, array[index]);
    }
    if (!this.enter(array, fingerprint)) return guess;
    if (this.ignored?.has(array)) array = elementsWithout(array, this.ignored.get(array)!);
    const isNow = this.startContainer();
    this.writeTag(Tag.array);
    this.writeCount(array.length);
    if (isNow) return this.writeElements(array, guess);
    this.postponed.push(this.writeElements.bind(this, array, guess));
    return guess;
  }

  private writeElements(array: unknown[], guess: WalkShape): WalkShape {
    let skipper: HoleSkipper | undefined;
    let holeCount = 0;
    this.depth++;
    for (let index = 0, { length } = array; index < length; index++) {
      const element = array[index];
      if (typeof element === "number") this.writeNumber(element);
      else if (element !== undefined || index in array) guess = this.writeGuessed(element, guess);
      else {
        const end = (skipper ??= new HoleSkipper(array)).next(index);
        this.writeTag(Tag.holes);
        this.writeCount(end - index);
        holeCount += end - index;
        this.storedHoleCount += Math.min(end - index, LONGEST_STORED_RUN);
        index = end - 1;
      }
    }
    checkSize(array, array.length - holeCount);
    if (this.storedHoleCount > MAX_HOLES)
      throw overLimit(array, MAX_HOLES, "holes in arrays", "Fill them, or use a Map");
    this.depth--;
    return guess;
  }

  private writeCollection(collection: Set<unknown>, kind: "map" | "set", guess: WalkShape): WalkShape {
    if (!this.enter(collection, collection.size)) return guess;
    if (this.ignored?.has(collection))
      collection = entriesWithout(collection, kind, this.ignored.get(collection)!);
    checkSize(collection, collection.size);
    if (++this.collectionCount > MAX_COLLECTIONS)
      throw overLimit(collection, MAX_COLLECTIONS, "Maps and Sets", USE_FEWER);
    const isNow = this.startContainer();
    this.writeTag(Tag[kind]);
    this.writeCount(collection.size);
    const writeEntries = (): void => {
      this.depth++;
      collection.forEach((value, key) => {
        if (kind === "map") this.writeValue(key, this.noShape);
        guess = this.writeGuessed(value, guess);
      });
      this.depth--;
    };
    if (isNow) writeEntries();
    else this.postponed.push(writeEntries);
    return guess;
  }

  private writeSaved(instance: object, name: string, save: () => unknown): void {
    if (this.openSaves.some((open) => open.instance === instance)) {
      const what = `an instance of ${name} whose saved data leads back to itself`;
      throw new Refusal(instance, what, "Make its `save` store an id instead of that reference");
    }
    if (!this.enter(instance, 0)) return;
    if (this.openSaves.length === MAX_SAVED_DEPTH) {
      const what = `nested in ${MAX_SAVED_DEPTH} other instances that have their own save and load`;
      throw tooLarge(instance, what, "Make `save` store the chain as an array");
    }
    this.writeTag(Tag.saved);
    this.writeText(name);
    const data = save();
    const outerPostponed = this.postponed;
    this.postponed = [];
    this.openSaves.push({ instance, data });
    this.writeValue(data, this.noShape);
    this.writePostponed();
    this.openSaves.pop();
    this.postponed = outerPostponed;
  }

  private writePostponed(): void {
    // The list grows meanwhile.
    for (const writeContents of this.postponed) writeContents();
  }

  protected writeLayout({ blocks, ranges }: MemoryLayout): void {
    this.writeCount(blocks.length);
    for (const block of blocks) this.writeBlock(block);
    this.writeCount(ranges.length);
    for (const { kindIndex, blockIndex, byteOffset, byteLength } of ranges) {
      this.writeCount(kindIndex);
      this.writeCount(blockIndex);
      this.writeCount(byteOffset);
      this.writeCount(byteLength);
    }
  }
}

function checkSize(collection: object, entryCount: number): void {
  if (entryCount > MAX_ENTRIES)
    throw tooLarge(collection, `past the limit of ${MAX_ENTRIES} entries`, USE_TYPED_ARRAYS);
}
