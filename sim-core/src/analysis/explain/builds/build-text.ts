import { type AnyNode, type Token, tokTypes } from "acorn";
import { simple } from "acorn-walk";
import { parseBundle } from "../../../instrument/syntax.ts";
import type { SimulationBundle } from "../../../simulation/instance.ts";
import { frameAtOffset, lineStartsOf } from "../../../simulation/source-map.ts";
import type { StackFrame } from "../../../simulation/stack.ts";
import { roundCounts } from "../../heaps/loop-limit.ts";

const OPENING = /* @__PURE__ */ new Set(["(", "[", "{", "${"]);
const CLOSING = /* @__PURE__ */ new Set([")", "]", "}"]);

/** One line of a bundle. */
export interface BuildLine {
  /** Equal for lines that differ only in their indentation. */
  key: string;
  /** The text to run. Its loops count their rounds, since a mix of builds may never end, as where an `i++` has moved. */
  code: string;
  tokens: Token[];
  /** How many more brackets it opens than it closes. */
  depthChange: number;
  isDeclaration: boolean;
}

/** A bundle as parsed lines. The bundler has printed it one statement a line, without types and most comments. */
export class BuildText {
  readonly bundle: SimulationBundle;
  readonly lines: BuildLine[];
  /** Every identifier and property name. */
  readonly names = new Set<string>();

  constructor(bundle: SimulationBundle) {
    this.bundle = bundle;
    const tokens: Token[] = [];
    const declarationStarts = new Set<number>();
    const declare = ({ start }: AnyNode): void => void declarationStarts.add(start);
    const tree = parseBundle(bundle.code, { onToken: tokens });
    simple(tree, {
      VariableDeclaration: declare,
      FunctionDeclaration: declare,
      ClassDeclaration: declare,
      MethodDefinition: declare,
      PropertyDefinition: declare,
    });

    const guarded = { ...bundle, code: roundCounts(tree).applyTo(bundle.code) };
    const [starts, guardedStarts] = [lineStartsOf(bundle), lineStartsOf(guarded)];
    let next = 0;
    this.lines = starts.map((start, index) => {
      const [first, end] = [next, starts[index + 1] ?? Infinity];
      const isInText = first > 0 && tokens[first - 1].end > start;
      while (next < tokens.length && tokens[next].start < end) next++;
      const own = tokens.slice(first, next);
      for (const token of own) if (isName(token)) this.names.add(this.textOf(token));
      const text = bundle.code.slice(start, end);
      return {
        key: isInText ? text : text.trimStart(),
        code: guarded.code.slice(guardedStarts[index], guardedStarts[index + 1]),
        tokens: own,
        depthChange: own.reduce(
          (sum, { type }) => sum + +OPENING.has(type.label) - +CLOSING.has(type.label),
          0,
        ),
        isDeclaration: declarationStarts.has(own[0]?.start),
      };
    });
  }

  textOf({ start, end }: Token): string {
    return this.bundle.code.slice(start, end);
  }

  namesIn(lines: readonly BuildLine[]): string[] {
    return lines.flatMap(({ tokens }) => tokens.filter(isName).map((token) => this.textOf(token)));
  }

  /** Undefined for sim-core's own code and the bundler's. */
  frameOf({ start }: Token): StackFrame | undefined {
    return frameAtOffset(this.bundle, start);
  }
}

const isName = ({ type }: Token): boolean => type === tokTypes.name || type === tokTypes.privateId;
