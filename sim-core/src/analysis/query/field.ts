import { isRetickError, messageOf, RetickError } from "../../errors.ts";
import { decodeInert } from "../../simulation/index.ts";
import {
  ABSENT,
  compilePath,
  parsePath,
  type PathReader,
  type PathSegment,
  readChild,
  readPath,
} from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { compileExpression, type CompiledExpression } from "./expression.ts";
import type { TickView } from "./scan.ts";

function segmentsOf(text: string): PathSegment[] | undefined {
  try {
    return parsePath(text);
  } catch (error) {
    if (isRetickError(error, "bad-path")) return undefined;
    throw error;
  }
}

function expressionOf(text: string): CompiledExpression | undefined {
  try {
    return compileExpression(text);
  } catch (error) {
    if (segmentsOf(text)) return undefined;
    throw error;
  }
}

/** A path or an expression, read tick after tick. A text that is both is a path where the state has its first step. */
export class Field {
  readonly needsState: boolean;
  private readonly text: string;
  private readonly segments: PathSegment[] | undefined;
  private readonly readPath: PathReader | undefined;
  private readonly expression: CompiledExpression | undefined;
  private hasHadValue = false;
  private fault: string | undefined;

  constructor(text: string, as: "path" | "expression" | "either" = "either") {
    this.text = text;
    this.segments = as === "expression" ? undefined : segmentsOf(text);
    this.readPath = this.segments && compilePath(this.segments);
    if (as !== "path") this.expression = as === "either" ? expressionOf(text) : compileExpression(text);
    this.needsState = this.segments !== undefined || this.expression!.needsState;
  }

  /** Gives `ABSENT` where the path leads nowhere or the expression throws. */
  read(view: TickView): unknown {
    let value = this.readPath ? this.readPath(view.state, view.random) : ABSENT;
    if (value === ABSENT) value = this.evaluate(view);
    if (value !== ABSENT) this.hasHadValue = true;
    return value;
  }

  /** A field that no tick had is most likely misspelt. */
  assertEverRead(): void {
    if (this.hasHadValue || this.fault === undefined) return;
    throw new RetickError("bad-path", `"${this.text}" has a value at none of these ticks. ${this.fault}`);
  }

  private evaluate(view: TickView): unknown {
    const { segments, expression } = this;
    try {
      const isExpression = !segments || readChild(view.state, segments[0]) === ABSENT;
      const value = isExpression && expression ? expression(view) : ABSENT;
      if (value !== ABSENT && !(segments && value === undefined)) return value;
    } catch (thrown) {
      if (!segments) this.fault ??= `${messageOf(thrown)}.`;
    }
    if (segments && this.fault === undefined) {
      const result = readPath({ data: view.state, random: 0n }, segments);
      if (!result.found) this.fault = result.message;
    }
    return ABSENT;
  }
}

/** Something that `Object.is` tells apart when the value has changed, at any depth. */
export function fingerprintOf(value: unknown, { codec }: TickView): unknown {
  return isObject(value) ? `\0${codec.hash(value)}` : value;
}

/** The value as inert data that outlasts the visit. */
export function copyOf(value: unknown, { codec }: TickView): unknown {
  return isObject(value) || typeof value === "function" ? decodeInert(codec.encode(value, "value")) : value;
}
