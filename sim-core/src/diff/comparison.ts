import { idOf } from "../state/collections.ts";
import { isObject, kindOf, typeNameOf } from "../state/kinds.ts";
import { PlaceQueue } from "../state/paths/homes.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { appendSegment } from "../state/paths/segments.ts";
import { escapeControlCharacters } from "../state/text.ts";
import type { Change, ChangeKind } from "./change.ts";
import { differenceOf, ulpsBetween } from "./distance.ts";
import { isIgnored, narrowFilter } from "./ignore.ts";
import { findingsOf, Pair, segmentOf, type Step } from "./pair.ts";

/** Compares the children of pairs one by one, notes the changes, and queues the pairs of objects among them. */
export class Comparison {
  readonly queue = new PlaceQueue<Pair>();
  private readonly tolerance: number | undefined;
  private readonly limit: number;

  constructor(tolerance: number | undefined, limit: number) {
    this.tolerance = tolerance;
    this.limit = limit;
  }

  /** Call it in the order of `position`. A child that one side lacks is `ABSENT` there. */
  compareChild(parent: Pair, step: Step, key: unknown, position: number, a: unknown, b: unknown): void {
    const areObjects = isObject(a) && isObject(b);
    if (!areObjects && Object.is(a, b)) return;
    const filter =
      parent.filter && narrowFilter(parent.filter, segmentOf(step, key), position, a === ABSENT ? b : a);
    if (isIgnored(filter)) return;
    if (areObjects)
      return this.queue.add(new Pair(a, b, parent, step, key, position, filter), a, step === "field");
    if (parent.findings !== undefined && parent.findings.changes.length >= this.limit) return;
    const change = this.changeOf(a, b, parent.a);
    if (change === undefined) return;
    const findings = findingsOf(parent);
    change.path = appendSegment(findings.path, segmentOf(step, key));
    findings.changes.push(change);
    findings.positions.push(position);
  }

  /** Notes a change of the pair itself. It comes before those of its children. */
  report(pair: Pair, change: Omit<Change, "path"> | undefined): void {
    if (change === undefined) return;
    const { changes, positions, path } = findingsOf(pair);
    const index = positions.lastIndexOf(-1) + 1;
    changes.splice(index, 0, Object.assign({ path }, change, { path }));
    positions.splice(index, 0, -1);
  }

  reportNote(pair: Pair, kind: ChangeKind, note: string, a: unknown = pair.a, b: unknown = pair.b): void {
    this.report(pair, { kind, a, b, note });
  }

  /** For values that are compared as wholes. The result has no path yet. */
  changeOf(a: unknown, b: unknown, container?: object): Change | undefined {
    if (a === ABSENT) return { path: "", kind: "added", a: undefined, b };
    if (b === ABSENT) return { path: "", kind: "removed", a, b: undefined };
    const difference = differenceOf(a, b);
    if (difference === undefined) {
      const isOtherType = kindOf(a) !== kindOf(b) && !(isNothing(a) !== isNothing(b));
      return isOtherType
        ? { path: "", kind: "type", a, b, note: typeNote(a, b) }
        : { path: "", kind: "changed", a, b };
    }
    if (this.tolerance !== undefined && Math.abs(Number(difference)) <= this.tolerance) return undefined;
    if (difference !== difference) return { path: "", kind: "changed", a, b };
    const areFloats =
      Number.isFinite(a) && Number.isFinite(b) && !(Number.isSafeInteger(a) && Number.isSafeInteger(b));
    if (!areFloats) return { path: "", kind: "changed", a, b, difference };
    const isSingle = (container as Float32Array | undefined)?.[Symbol.toStringTag] === "Float32Array";
    return {
      path: "",
      kind: "changed",
      a,
      b,
      difference,
      ulps: ulpsBetween(a as number, b as number, isSingle),
    };
  }
}

/** A field that goes from null to a value has changed; it has no other type. */
function isNothing(value: unknown): boolean {
  return value === null || value === undefined;
}

export function typeNote(a: unknown, b: unknown): string {
  return escapeControlCharacters(`${typeNameOf(a)} in A, ${typeNameOf(b)} in B`);
}

export function haveOtherIds({ a, b }: Pair): boolean {
  return idOf(a) !== idOf(b);
}
