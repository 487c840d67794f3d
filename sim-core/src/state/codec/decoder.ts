import { BitReader } from "../../bits/bit-reader.ts";
import { isRetickError } from "../../errors.ts";
import type { Binary } from "../binary.ts";
import { defineField, Family, placeholderPrototype, SAVED_KEY, type RecordType } from "../classes.ts";
import { isGapKind, leftOutOfCopies } from "../gaps.ts";
import { growSparsely } from "../sparse.ts";
import { compileBuild, type BuildCode, type BuildShape, type FieldReader } from "./compile-build.ts";
import {
  isDictionary,
  isPartial,
  PARTIAL_HEAD_BYTES,
  MAX_BIGINT_DIGITS,
  LONGEST_STORED_RUN,
  MAX_DEPTH,
  MAX_ENTRIES,
  MAX_CLASS_NAMES,
  MAX_COLLECTIONS,
  MAX_LEFT_OUT,
  MAX_HOLES,
  MAX_OBJECTS,
  MAX_SAVED_DEPTH,
  MAX_TOTAL_SHAPE_KEYS,
  MAX_VALUE_BYTES,
  SMALL_INTEGER_TAG,
  SMALL_SHAPE_TAG,
  Tag,
} from "./format.ts";
import { damaged, Malformed, pastLimit, readCount, readMemory } from "./read-memory.ts";
import { Shape, ShapeTable, USES_BEFORE_COMPILING } from "./shapes.ts";
import type { TypeTable } from "./type-table.ts";

const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);
/** A short array starts as a slice of these. Grown from nothing, it would reserve room for 17 elements. */
const ZEROS: unknown[] = [0, 0, 0, 0, 0, 0, 0, 0];
const MAX_ARRAY_LENGTH = 0xffff_ffff;
/** Stands in the list of objects for an instance whose `load` has not run yet. */
const UNLOADED = /* @__PURE__ */ Symbol("unloaded");

const NEEDS_LIST = /* @__PURE__ */ Symbol("needs list");
const LARGE_VALUE_BYTES = 4096;
const MOST_EARLY_SHAPES = 32;

/** Reads what the encoder wrote. The bytes may be damaged, so time and memory stay in proportion to their length. */
export class Decoder implements FieldReader {
  objects: unknown[] | undefined;
  objectCount = 0;
  private readonly types: TypeTable;
  private readonly shapeTable = new ShapeTable<BuildCode | undefined>(undefined);
  private readonly idleReader = new BitReader(NO_BYTES);
  private bytes: Uint8Array = NO_BYTES;
  reader = this.idleReader;
  shapes: BuildShape[] = [];
  strings: string[] = [];
  /** In reverse order, and undefined until the first one is met. */
  private binaries: Binary[] | undefined;
  private valueEnd = 0;
  private postponed: (() => void)[] = [];
  depth = 0;
  private storedHoleCount = 0;
  private collectionCount = 0;
  private opaqueCount = 0;
  private readonly classNames = new Set<string>();
  private shapeKeyCount = 0;
  private hasReferences = false;
  private savedDepth = 0;
  private earlyShapeCount = 0;

  constructor(types: TypeTable) {
    this.types = types;
  }

  /** Only references need a list of the objects. It is left out until a value turns out to have one. */
  decode(bytes: Uint8Array): unknown {
    if (isPartial(bytes)) {
      const end = PARTIAL_HEAD_BYTES + new BitReader(bytes.subarray(1)).readU32();
      if (end > bytes.length) throw damaged("it is cut short");
      return this.decodeOnce(bytes.subarray(PARTIAL_HEAD_BYTES, end), true, bytes.subarray(end));
    }
    try {
      return this.decodeOnce(bytes, this.hasReferences || bytes.length < LARGE_VALUE_BYTES);
    } catch (error) {
      if (error !== NEEDS_LIST) throw error;
      this.hasReferences = true;
      return this.decodeOnce(bytes, true);
    }
  }

  private decodeOnce(bytes: Uint8Array, listsObjects: boolean, leftOut?: Uint8Array): unknown {
    this.objects = listsObjects ? [] : undefined;
    this.shapeTable.forgetIfLarge();
    this.bytes = bytes;
    this.reader = new BitReader(bytes.length > MAX_VALUE_BYTES ? bytes.subarray(0, MAX_VALUE_BYTES) : bytes);
    this.shapeKeyCount = this.opaqueCount = 0;
    this.valueEnd = bytes.length;
    this.depth = this.savedDepth = this.objectCount = this.storedHoleCount = this.collectionCount = 0;
    try {
      const value = this.readWhole();
      if (this.reader.byteOffset !== this.valueEnd || this.binaries?.length)
        throw damaged("bytes follow its end");
      if (leftOut) this.readLeftOut(leftOut);
      return value;
    } catch (error) {
      // The reader ends at the limit, so a value that goes on seems to be cut short.
      const isTooLong =
        this.valueEnd > MAX_VALUE_BYTES && isRetickError(error, "damaged") && !(error instanceof Malformed);
      throw isTooLong ? pastLimit(MAX_VALUE_BYTES, "bytes outside typed arrays") : error;
    } finally {
      this.bytes = NO_BYTES;
      this.reader = this.idleReader;
      this.objects = undefined;
      this.shapes = [];
      this.strings = [];
      if (this.classNames.size > 0) this.classNames.clear();
      this.postponed = [];
      this.binaries = undefined;
    }
  }

  private readLeftOut(bytes: Uint8Array): void {
    this.reader = new BitReader(bytes);
    this.strings = [];
    const readText = (): string | undefined => {
      const tag = this.reader.readU8();
      if (tag !== Tag.undefined && tag !== Tag.string && tag !== Tag.knownString)
        throw damaged("a gap has no name");
      return this.readTagged(tag) as string | undefined;
    };
    for (let count = 1; this.reader.remainingBytes > 0; count++) {
      if (count > MAX_LEFT_OUT) throw pastLimit(MAX_LEFT_OUT, "members that were left out");
      const object = this.objectAt(this.reader.readVarint());
      const [kind, key] = [readText(), readText()];
      if (!isGapKind(kind)) throw damaged("a gap has no kind");
      // A class's `load` may have given any value.
      if (Object(object) !== object) continue;
      if (!leftOutOfCopies.has(object)) leftOutOfCopies.set(object, []);
      leftOutOfCopies.get(object)!.push({ kind, key });
    }
  }

  /** Small enough for engines to inline, which keeps the commonest values cheap. */
  readField(): unknown {
    const tag = this.reader.readU8();
    if (tag >= SMALL_INTEGER_TAG) return tag - SMALL_INTEGER_TAG;
    return tag === Tag.float64 ? this.reader.readF64() : this.readTagged(tag);
  }

  checkLimits(): void {
    if (this.depth > MAX_DEPTH) throw damaged(`it is nested over ${MAX_DEPTH} deep`);
    if (this.objectCount > MAX_OBJECTS) throw pastLimit(MAX_OBJECTS, "objects");
  }

  fillRecord(objectIndex: number, shape: BuildShape, values: unknown[]): object {
    const record = this.objects ? this.objectAt(objectIndex) : this.createEmpty(shape.type);
    shape.keys.forEach((key, index) => defineField(record, key, values[index]));
    return record;
  }

  /** Reads a value and the contents that were postponed within it. */
  private readWhole(): unknown {
    const outerPostponed = this.postponed;
    this.postponed = [];
    const value = this.readField();
    // The list grows meanwhile.
    for (const readContents of this.postponed) {
      this.depth++;
      readContents();
      this.depth--;
    }
    this.postponed = outerPostponed;
    return value;
  }

  private readTagged(tag: number): unknown {
    const { reader } = this;
    if (tag >= SMALL_SHAPE_TAG) return this.readContainer(tag);
    switch (tag) {
      case Tag.undefined:
        return undefined;
      case Tag.null:
        return null;
      case Tag.false:
        return false;
      case Tag.true:
        return true;
      case Tag.int16:
        return (reader.readU16() << 16) >> 16;
      case Tag.int32:
        return reader.readI32();
      case Tag.nan:
        return NaN;
      case Tag.string:
        return this.strings[this.strings.push(reader.readString()) - 1];
      case Tag.knownString:
        return entryOf(this.strings, reader.readVarint(), "string");
      case Tag.reference:
        return this.objectAt(reader.readVarint());
      case Tag.bigint:
        return parseBigInt(reader.readString());
      case Tag.wideFixed:
        return this.readWideFixed();
      case Tag.date:
        return this.register(new Date(this.readNumber()));
      case Tag.binary:
        return this.register(this.readBinary());
      case Tag.saved:
        return this.readSaved();
      case Tag.opaque:
        if (++this.opaqueCount > MAX_OBJECTS) throw pastLimit(MAX_OBJECTS, "opaque values");
        return this.createEmpty({ family: Family.opaque, name: this.readClassName() });
      case Tag.later:
        return this.readContainerHead(reader.readU8(), (readContents) => this.postponed.push(readContents));
      default:
        return this.readContainer(tag);
    }
  }

  private readNumber(): number {
    const tag = this.reader.readU8();
    if (tag >= SMALL_INTEGER_TAG) return tag - SMALL_INTEGER_TAG;
    if (tag < Tag.int16 || tag > Tag.nan) throw damaged("a number is missing");
    return tag === Tag.float64 ? this.reader.readF64() : (this.readTagged(tag) as number);
  }

  private register<Value>(object: Value): Value {
    this.objects?.push(object);
    if (++this.objectCount > MAX_OBJECTS) throw pastLimit(MAX_OBJECTS, "objects");
    return object;
  }

  private listedObjects(): unknown[] {
    if (this.objects === undefined) throw NEEDS_LIST;
    return this.objects;
  }

  private objectAt(index: number): object {
    const objects = this.listedObjects();
    const entry = entryOf(objects, index, "object");
    if (entry === UNLOADED) throw damaged("an instance is part of its own saved data");
    // A cycle needs the record before its fields are read.
    if (entry instanceof Shape) return (objects[index] = this.createEmpty(entry.type));
    return entry as object;
  }

  private createEmpty(type: RecordType): object {
    return type.family === Family.plain ? {} : (Object.create(this.types.prototypeOf(type)) as object);
  }

  private readContainer(tag: number): object {
    if (isRecordTag(tag)) return this.readRecord(this.readShape(tag));
    if (++this.depth > MAX_DEPTH) this.checkLimits();
    let container: object;
    if (tag === Tag.array) {
      const length = this.readArrayLength();
      container = this.readElements(
        this.register(length <= ZEROS.length ? ZEROS.slice(0, length) : []),
        length,
      );
    } else container = this.readContainerHead(tag, (readContents) => readContents());
    this.depth--;
    return container;
  }

  /** Makes an empty container and hands over a function that fills it. */
  private readContainerHead(tag: number, schedule: (readContents: () => void) => void): object {
    const fill = <Container>(
      container: Container,
      count: number,
      readEntry: (into: Container) => void,
    ): Container => {
      this.register(container);
      schedule(() => {
        for (let left = count; left > 0; left--) readEntry(container);
      });
      return container;
    };
    const { reader } = this;
    if ((tag === Tag.map || tag === Tag.set) && ++this.collectionCount > MAX_COLLECTIONS) {
      throw pastLimit(MAX_COLLECTIONS, "Maps and Sets");
    }
    if (tag === Tag.map)
      return fill(new Map(), readCount(reader), (map) => map.set(this.readField(), this.readField()));
    if (tag === Tag.set) return fill(new Set(), readCount(reader), (set) => set.add(this.readField()));
    if (tag === Tag.dictionary) {
      const empty = this.createEmpty(this.readType());
      return fill(empty, readCount(reader), (record) =>
        defineField(record, reader.readString(), this.readField()),
      );
    }
    if (tag === Tag.array) {
      const length = this.readArrayLength();
      return fill<unknown[]>([], 1, (array) => this.readElements(array, length));
    }
    if (!isRecordTag(tag))
      throw damaged(`the tag ${tag} before byte ${reader.byteOffset} has no meaning there`);
    const { type, keys } = this.readShape(tag);
    return fill(this.createEmpty(type), 1, (record) =>
      keys.forEach((key) => defineField(record, key, this.readField())),
    );
  }

  private readRecord(shape: BuildShape): object {
    if (shape.code !== undefined) return shape.code();
    if (!shape.isCompileTried && this.isDueForCode(shape)) {
      shape.isCompileTried = true;
      shape.code = compileBuild(this, shape, this.types.prototypeOf(shape.type));
      if (shape.code !== undefined) return shape.code();
    }
    const objectIndex = this.objectCount;
    this.register(shape);
    if (++this.depth > MAX_DEPTH) this.checkLimits();
    const values = shape.keys.map(() => this.readField());
    this.depth--;
    return this.fillRecord(objectIndex, shape, values);
  }

  /**
   * Records that are filled field by field get another layout, and even a few of them slow every later step. So in
   * a large value the first shapes get their code at once.
   */
  private isDueForCode(shape: BuildShape): boolean {
    if (++shape.useCount >= USES_BEFORE_COMPILING) return true;
    return this.bytes.length >= LARGE_VALUE_BYTES && ++this.earlyShapeCount <= MOST_EARLY_SHAPES;
  }

  private readShape(tag: number): BuildShape {
    if (tag >= SMALL_SHAPE_TAG) return entryOf(this.shapes, tag - SMALL_SHAPE_TAG, "shape");
    if (tag === Tag.knownRecord) return entryOf(this.shapes, this.reader.readVarint(), "shape");
    const type = this.readType();
    const keys: string[] = [];
    const keyCount = readCount(this.reader, Infinity);
    if ((this.shapeKeyCount += keyCount) > MAX_TOTAL_SHAPE_KEYS)
      throw pastLimit(MAX_TOTAL_SHAPE_KEYS, "keys in its shapes");
    for (let left = keyCount; left > 0; left--) keys.push(this.reader.readString());
    if (isDictionary(keys)) throw damaged("a shape has the keys of a dictionary");
    const shape = this.shapeTable.shapeOf(type, keys);
    this.shapes.push(shape);
    return shape;
  }

  private readType(): RecordType {
    const family = this.reader.readVarint() as Family;
    const name = family >= Family.user ? this.readClassName() : "";
    if (family > Family.unregistered || (family === Family.core && name === "Fixed"))
      throw damaged("an object has no type");
    return { family, name };
  }

  private readClassName(): string {
    const name = this.reader.readString();
    if (this.classNames.add(name).size > MAX_CLASS_NAMES) throw pastLimit(MAX_CLASS_NAMES, "class names");
    return name;
  }

  private readArrayLength(): number {
    const length = this.reader.readVarint();
    if (length > MAX_ARRAY_LENGTH) throw damaged(`an array has the length ${length}`);
    return length;
  }

  private readElements(array: unknown[], length: number): unknown[] {
    const { reader } = this;
    let lastIndex = MAX_ENTRIES - 1;
    for (let index = 0; index < length;) {
      const tag = reader.readU8();
      if (tag === Tag.holes) {
        const holeCount = this.readHoleCount(length - index);
        if (array.length > index) array.length = index;
        lastIndex += holeCount;
        if ((index += holeCount) === length) growSparsely(array, length);
      } else if (index > lastIndex) throw pastLimit(MAX_ENTRIES, "entries in one collection");
      // Separate stores, so that engines keep arrays of numbers unboxed.
      else if (tag >= SMALL_INTEGER_TAG) array[index++] = tag - SMALL_INTEGER_TAG;
      else if (tag === Tag.float64) array[index++] = reader.readF64();
      else if (tag >= SMALL_SHAPE_TAG) array[index++] = this.readRecord(this.readShape(tag));
      else if (tag === Tag.int16) array[index++] = (reader.readU16() << 16) >> 16;
      else if (tag === Tag.int32) array[index++] = reader.readI32();
      else array[index++] = this.readTagged(tag);
    }
    return array;
  }

  private readHoleCount(room: number): number {
    const holeCount = this.reader.readVarint();
    if (holeCount === 0 || holeCount > room) throw damaged("a run of holes does not fit its array");
    this.storedHoleCount += Math.min(holeCount, LONGEST_STORED_RUN);
    if (this.storedHoleCount > MAX_HOLES) throw pastLimit(MAX_HOLES, "holes in its arrays");
    return holeCount;
  }

  private readWideFixed(): object {
    const hi = this.readNumber() | 0;
    return this.types.createWideFixed(hi, this.readNumber() >>> 0);
  }

  private readBinary(): Binary {
    if (this.binaries === undefined) {
      this.valueEnd = this.reader.readU32();
      this.binaries = readMemory(new BitReader(this.bytes.subarray(this.valueEnd))).reverse();
    }
    const binary = this.binaries.pop();
    if (binary === undefined) throw damaged("a typed array has no memory");
    return binary;
  }

  private readSaved(): object {
    if (this.savedDepth++ >= MAX_SAVED_DEPTH)
      throw damaged(`saved instances are nested over ${MAX_SAVED_DEPTH} deep`);
    // Asked for first, so that no `load` runs twice.
    const objects = this.listedObjects();
    const objectIndex = this.objectCount;
    this.register(UNLOADED);
    const name = this.readClassName();
    const data = this.readWhole();
    this.savedDepth--;
    const entry = this.types.savedClassOf(name);
    if (entry) return (objects[objectIndex] = entry.load(data));
    const placeholder = Object.create(placeholderPrototype(Family.user, name)) as object;
    defineField(placeholder, SAVED_KEY, data);
    return (objects[objectIndex] = placeholder);
  }
}

function isRecordTag(tag: number): boolean {
  return tag >= SMALL_SHAPE_TAG ? tag < SMALL_INTEGER_TAG : tag === Tag.record || tag === Tag.knownRecord;
}

function entryOf<Entry>(list: Entry[], index: number, noun: string): Entry {
  if (index >= list.length)
    throw damaged(`it refers to ${noun} ${index}, and only ${list.length} came before`);
  return list[index];
}

function parseBigInt(digits: string): bigint {
  if (digits.length > MAX_BIGINT_DIGITS) throw pastLimit(MAX_BIGINT_DIGITS, "hex digits in a BigInt");
  if (!/^-?[\da-f]+$/.test(digits)) throw damaged("a BigInt has no valid digits");
  return digits[0] === "-" ? -BigInt(`0x${digits.slice(1)}`) : BigInt(`0x${digits}`);
}
