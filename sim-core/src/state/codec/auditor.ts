import { MAX_OBJECTS } from "./format.ts";
import { auditContainer, auditFields, Refusal } from "./refusal.ts";
import type { Treatment } from "./type-table.ts";

/** A value of up to this many objects is searched whole each time. */
const FEW_OBJECTS = 48;
const WALKS_PER_ROUND = 128;
/** Listing an array's keys makes a string of each index, so the longer it is, the more rarely it is searched. */
const LONGEST_ARRAY = { always: 16, eachRound: 1024, whenAllAre: 1 << 16 };

/** "first" is all on the first walk, and some on later ones. */
export type AuditScope = "all" | "first" | "some" | "none";

/**
 * Decides which objects are searched for accessors, symbol keys and hidden or extra fields, which costs ten times
 * as much as hashing them. Of a large value, "some" is a share that moves on each time. (The walker also searches
 * the first objects of each new shape.)
 */
export class Auditor {
  /** The count of objects at which the next one is due. */
  nextCount = 0;
  private walkCount = 0;
  private alwaysCount = 0;
  private auditsAll = false;

  startWalk(scope: AuditScope, lastObjectCount: number): void {
    this.alwaysCount = lastObjectCount <= FEW_OBJECTS ? FEW_OBJECTS : 0;
    this.auditsAll = scope === "all" || (scope === "first" && this.walkCount === 0);
    this.walkCount++;
    this.nextCount = scope === "none" ? MAX_OBJECTS + 1 : 0;
  }

  audit(object: object, { kind }: Treatment, count: number): void {
    if (count > MAX_OBJECTS) {
      throw new Refusal(
        object,
        `past the limit of ${MAX_OBJECTS} objects`,
        "Keep large data in typed arrays",
      );
    }
    const walksUntilDue = (this.walkCount - count) & (WALKS_PER_ROUND - 1);
    this.nextCount =
      count + (this.auditsAll || count < this.alwaysCount ? 1 : walksUntilDue || WALKS_PER_ROUND);
    if (kind === "record") return auditFields(object);
    const length = (object as { length?: number }).length ?? 0;
    const occasion = this.auditsAll ? "whenAllAre" : walksUntilDue === 0 ? "eachRound" : "always";
    const longest = LONGEST_ARRAY[kind === "array" ? occasion : "always"];
    if (kind !== "saved" && length <= longest) auditContainer(object);
  }
}
