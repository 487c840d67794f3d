import { isRetickError } from "../../errors.ts";
import type { Machine } from "../../simulation/machine.ts";
import { CONTENTS_KEY, SAVED_KEY } from "../../state/classes.ts";
import {
  ABSENT,
  compilePath,
  formatPath,
  parsePath,
  type PathReader,
  type PathSegment,
  readChild,
  readPath,
  type ShownState,
} from "../../state/index.ts";
import { hasSavedClasses } from "../shown.ts";
import { ParsedExpression } from "./expression.ts";
import { isKnownWithoutState } from "./lookup.ts";

/** The engine calls these by itself, as when an instance is compared, spread or stringified. */
const IMPLICIT_MEMBERS = ["toString", "valueOf", "toJSON", Symbol.iterator, Symbol.toPrimitive];

function segmentsOf(text: string): PathSegment[] | undefined {
  try {
    return parsePath(text);
  } catch (error) {
    if (isRetickError(error, "bad-path")) return undefined;
    throw error;
  }
}

/** A path may have a bare word in brackets, but `[...units].length` is never meant as one. */
const beginsWithSpread = (text: string): boolean => text.replaceAll(" ", "").startsWith("[...");

function expressionOf(text: string, isPath: boolean): ParsedExpression | undefined {
  // As JavaScript, the path `[0]` would be an array.
  if (isPath && text.trimStart().startsWith("[")) return undefined;
  try {
    return new ParsedExpression(text);
  } catch (error) {
    if (isPath) return undefined;
    throw error;
  }
}

/** The names of the getters and methods of the simulation's classes. */
function classMembersOf({ simulation }: Machine): Set<PropertyKey> {
  const members = new Set<PropertyKey>();
  for (const entry of Object.values(simulation.classes ?? {})) {
    let link = (typeof entry === "function" ? entry : entry.class).prototype as object | null;
    for (; link !== null && link !== Object.prototype; link = Object.getPrototypeOf(link) as object | null)
      for (const key of Reflect.ownKeys(link)) members.add(key);
  }
  return members;
}

/** What a field's evaluations have turned out to need, from the cheapest way to the surest. */
export const Need = {
  /** The shown state, live or decoded. */
  data: 0,
  /** The live state, since a decoded one lacks something. */
  live: 1,
  /** The heap of an instance that ran from the first tick. */
  heap: 2,
  /** The same on journaled code, since it runs code of the game. */
  journal: 3,
} as const;
export type Need = (typeof Need)[keyof typeof Need];

/** A path or an expression, with what its evaluations have found so far. A text that is both is a path first. */
export class Field {
  readonly text: string;
  readonly expression: ParsedExpression | undefined;
  hasHadValue = false;
  /** Why it had no value, the first time that it had none. */
  fault: string | undefined;
  need: Need = Need.data;
  /** Whether it reads something that the hash leaves out. Undefined until that is known. */
  isUnhashed: boolean | undefined;
  readonly segments: PathSegment[] | undefined;
  private readonly reader: PathReader | undefined;
  private needsGameCode: boolean | undefined;

  constructor(text: string, as: "path" | "either" = "either") {
    const segments = as === "either" && beginsWithSpread(text) ? undefined : segmentsOf(text);
    this.text = text;
    this.expression = as === "path" ? undefined : expressionOf(text, segments !== undefined);
    // The path `tags.has(0)` leads to the element, but as a question it is true or false.
    this.segments = this.expression && segments?.at(-1)?.kind === "has" ? undefined : segments;
    this.reader = this.segments && compilePath(this.segments);
  }

  get isPath(): boolean {
    return this.reader !== undefined;
  }

  /** Whether it names a member that only the decoded state has. */
  get readsDecoded(): boolean {
    return this.text.includes(CONTENTS_KEY);
  }

  /** Gives `ABSENT` where it is not a path, or leads nowhere. */
  readPath({ data, random, isImported }: ShownState): unknown {
    return this.reader ? this.reader(data, isImported ? undefined : random) : ABSENT;
  }

  /** Says where the path ends, with the nearest names. */
  explainAbsence(shown: ShownState): string | undefined {
    if (!this.segments) return undefined;
    const [first] = this.segments;
    const root = first?.kind === "field" && readChild(shown.data, first) === ABSENT ? first.name : "";
    if (root !== "" && isKnownWithoutState(root)) return `There is nothing at ${formatPath(this.segments)}.`;
    const result = readPath(shown, this.segments.slice(root === "state" ? 1 : 0));
    return result.found ? undefined : result.message;
  }

  /** Whether the expression may reach a getter or a method of the game, or a field that only a live instance has. */
  usesClasses(machine: Machine): boolean {
    if (this.needsGameCode !== undefined) return this.needsGameCode;
    const { freeNames, memberNames, hasComputedMember } = this.expression!;
    const members = classMembersOf(machine);
    const names = [...freeNames, ...memberNames, "id", ...(this.isPath ? [] : IMPLICIT_MEMBERS)];
    const reachesMember = hasComputedMember ? members.size > 0 : names.some((name) => members.has(name));
    return (this.needsGameCode = !memberNames.has(SAVED_KEY) && (reachesMember || hasSavedClasses(machine)));
  }

  /** The names that it looked for and never found, which are most likely misspelt. */
  missingNames(onlyNeeded = false): string[] {
    // A path is run as an expression only at the ticks that lack it.
    const reads = this.isPath && this.hasHadValue ? [] : (this.expression?.reads ?? []);
    const missed = reads.filter(({ wasMissed, needsValue }) => wasMissed && (needsValue || !onlyNeeded));
    const isFound = (name: string): boolean => reads.some((read) => read.name === name && read.wasFound);
    return [...new Set(missed.map(({ name }) => name))].filter((name) => !isFound(name));
  }
}
