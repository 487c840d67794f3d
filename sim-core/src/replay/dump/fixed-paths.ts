import { RetickError } from "../../errors.ts";
import { fromRaw } from "../../math/fixed/conversion.ts";
import { SCALE } from "../../math/fixed/representation.ts";
import { type Fields, kindOf } from "../../state/kinds.ts";
import { createFilter, type IgnoreFilter, isIgnored, narrowFilter } from "../../state/paths/ignore.ts";
import { formatPath, type PathSegment } from "../../state/paths/segments.ts";

/** Turns the integers at and under some paths into the Fixed values whose raw form they are. */
export class FixedPaths {
  private readonly filter: IgnoreFilter;
  /** The patterns that have not yet led to an integer, each with a filter of its own. */
  private readonly unused: Map<string, IgnoreFilter>;
  private readonly path: PathSegment[] = [];

  constructor(patterns: readonly string[]) {
    this.filter = createFilter(patterns);
    this.unused = new Map(patterns.map((pattern) => [pattern, createFilter([pattern])]));
  }

  get unusedPatterns(): string[] {
    return [...this.unused.keys()];
  }

  /** It changes the state in place. The result is another value only where the state itself is an integer. */
  convert(state: unknown): unknown {
    for (const [pattern, filter] of this.unused) {
      const noteUse = (raw: number | bigint): unknown => (this.unused.delete(pattern), raw);
      this.replace(state, filter, noteUse);
    }
    return this.replace(state, this.filter, (raw) => this.fixedOf(raw));
  }

  private replace(value: unknown, filter: IgnoreFilter, change: (raw: number | bigint) => unknown): unknown {
    if (filter === undefined) return value;
    const isNamed = isIgnored(filter);
    if (typeof value === "number" || typeof value === "bigint") return isNamed ? change(value) : value;
    const replaceChild = (segment: PathSegment, child: unknown): unknown => {
      this.path.push(segment);
      const result = this.replace(child, isNamed ? filter : narrowFilter(filter, segment, 0, child), change);
      this.path.pop();
      return result;
    };
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++)
        value[index] = replaceChild({ kind: "index", index }, value[index]);
    } else if (kindOf(value) === "object") {
      const fields = value as Fields;
      for (const name of Object.keys(fields))
        fields[name] = replaceChild({ kind: "field", name }, fields[name]);
    }
    return value;
  }

  private fixedOf(raw: number | bigint): unknown {
    // Adding zero turns -0 into 0, which is the only zero of a Fixed.
    if (Number.isSafeInteger(raw)) return (raw as number) / SCALE + 0;
    if (typeof raw === "bigint" && BigInt.asIntN(64, raw) === raw) return fromRaw(raw);
    throw new RetickError(
      "bad-input",
      `${formatPath(this.path)} is listed as a Q32.32 path, but ${String(raw).slice(0, 40)} is not a signed 64-bit integer. Write the raw value there, or leave that path out.`,
    );
  }
}
