import { hashedNameOf, type RecordType } from "../classes.ts";
import { mix, mixText } from "./xxh32.ts";

/** Code is generated for a shape once this many objects have had it. */
export const USES_BEFORE_COMPILING = 32;
/** Objects that serve as small dictionaries bring new shapes for ever, so the table starts over at this size. */
const MAX_KEPT_BRANCHES = 20_000;

/** A type and a list of keys. `Code` is what is generated for it. */
export class Shape<Code> {
  readonly type: RecordType;
  readonly keys: readonly string[];
  readonly digest: number;
  code: Code;
  useCount = 0;
  /** Whether its code has been generated, or found impossible. */
  isCompileTried = false;
  /** For the encoder: the last walk that met this shape, and the number that it got there. */
  walkNumber = -1;
  index = 0;

  constructor(type: RecordType, keys: readonly string[], code: Code) {
    this.type = type;
    this.keys = keys;
    this.code = code;
    this.digest = keys.reduce(mixText, mix(mixText(type.family, hashedNameOf(type)), keys.length));
  }
}

interface Branch<Code> {
  shape: Shape<Code> | undefined;
  next: Map<string, Branch<Code>> | undefined;
}

/** Gives one Shape object for equal types and keys. */
export class ShapeTable<Code> {
  private roots: Branch<Code>[] = [];
  private branchCount = 0;
  private readonly initialCode: Code;

  constructor(initialCode: Code) {
    this.initialCode = initialCode;
  }

  shapeOf(type: RecordType, keys: readonly string[]): Shape<Code> {
    let branch = (this.roots[type.family] ??= { shape: undefined, next: undefined });
    branch = this.follow(branch, type.name);
    for (let index = 0; index < keys.length; index++) branch = this.follow(branch, keys[index]);
    return (branch.shape ??= new Shape(type, keys, this.initialCode));
  }

  /** Returns whether it did. Equal keys then give another Shape, so a walker calls it only between walks. */
  forgetIfLarge(): boolean {
    if (this.branchCount <= MAX_KEPT_BRANCHES) return false;
    this.roots = [];
    this.branchCount = 0;
    return true;
  }

  private follow(branch: Branch<Code>, key: string): Branch<Code> {
    let next = (branch.next ??= new Map()).get(key);
    if (next === undefined) {
      branch.next.set(key, (next = { shape: undefined, next: undefined }));
      this.branchCount++;
    }
    return next;
  }
}
