// To prove which changes between two builds matter, the bundles are diffed line by line and cut into edits, each as
// small as it can be with its brackets balanced. Any set of edits can then be applied to the first build, which gives a
// mixed build to run. Bundles are diffed, and not sources, because nothing here can compile a source; it also leaves out
// changes to comments, types and formatting, and code that no module uses.
import { diffArrays } from "diff";
import { Insertions } from "../../../instrument/insertions.ts";
import { rewrittenCode } from "../../../instrument/rewritten-code.ts";
import type { CodeSource } from "../../../simulation/code-source.ts";
import type { SimulationBundle } from "../../../simulation/instance.ts";
import { COUNT_ROUND } from "../../heaps/loop-limit.ts";
import { type BuildLine, BuildText } from "./build-text.ts";

/** The time that a diff takes grows with the square of this. */
export const MAX_CHANGED_LINES = 5000;

/** A line of either build, or of both. */
export interface LinePair {
  a?: BuildLine;
  b?: BuildLine;
}

export interface Edit {
  pairs: LinePair[];
  /** The unchanged lines before and after it, which tell where it is in a build that has none of its lines. */
  around: LinePair[];
}

const linesOf = ({ pairs }: Edit, side: "a" | "b"): BuildLine[] => pairs.flatMap((pair) => pair[side] ?? []);

export class BuildDiff {
  readonly a: BuildText;
  readonly b: BuildText;
  readonly edits: Edit[] = [];
  private readonly pairs: (LinePair & { edit?: Edit })[] = [];
  private depth = 0;

  private constructor(a: BuildText, b: BuildText) {
    this.a = a;
    this.b = b;
  }

  /** Undefined where too many lines differ. */
  static of(bundleA: SimulationBundle, bundleB: SimulationBundle): BuildDiff | undefined {
    const diff = new BuildDiff(new BuildText(bundleA), new BuildText(bundleB));
    const [keysOfA, keysOfB] = [diff.a, diff.b].map(({ lines }) => lines.map(({ key }) => key));
    const parts = diffArrays(keysOfA, keysOfB, { maxEditLength: MAX_CHANGED_LINES });
    if (!parts) return undefined;
    let [atA, atB] = [0, 0];
    let [removed, added]: BuildLine[][] = [[], []];
    for (const part of [...parts, { count: 0, added: false, removed: false }]) {
      const ofA = part.added ? [] : diff.a.lines.slice(atA, (atA += part.count));
      const ofB = part.removed ? [] : diff.b.lines.slice(atB, (atB += part.count));
      if (part.added || part.removed) {
        [removed, added] = [removed.concat(ofA), added.concat(ofB)];
        continue;
      }
      diff.addChanged(removed, added, [diff.pairs.at(-1) ?? {}, { a: ofA[0], b: ofB[0] }]);
      [removed, added] = [[], []];
      ofA.forEach((a, index) => diff.pairs.push({ a, b: ofB[index] }));
    }
    return diff;
  }

  /** The first build with these edits. It calls `onLoop` in each round of each loop. */
  mixed(edits: readonly Edit[], onLoop: () => void): CodeSource {
    const applied = new Set<Edit | undefined>(edits);
    const code = this.pairs.map(({ a, b, edit }) => (applied.has(edit) ? b : a)?.code ?? "").join("");
    return rewrittenCode({ code, hash: this.a.bundle.hash }, new Insertions(), { [COUNT_ROUND]: onLoop });
  }

  /** Joins the edits that share a name which only one build has, since they seldom run without each other. */
  groupsOf(edits: readonly Edit[]): Edit[][] {
    let groups: { edits: Edit[]; names: Set<string> }[] = [];
    for (const edit of edits) {
      const names = [...this.namesOnlyIn("a", edit), ...this.namesOnlyIn("b", edit)];
      const linked = groups.filter((group) => names.some((name) => group.names.has(name)));
      groups = groups.filter((group) => !linked.includes(group));
      groups.push({
        edits: [...linked.flatMap((group) => group.edits), edit],
        names: new Set([...linked.flatMap((group) => [...group.names]), ...names]),
      });
    }
    return groups.map((group) => group.edits);
  }

  /** Whether it does no more than put one name for another, of which at least one is in one build only. */
  isRenaming({ pairs }: Edit): boolean {
    const { a: textA, b: textB } = this;
    return pairs.every(({ a, b }) => {
      if (!a || a.tokens.length !== b?.tokens.length) return false;
      return a.tokens.every((token, index) => {
        const [old, now] = [textA.textOf(token), textB.textOf(b.tokens[index])];
        const areNames = textA.names.has(old) && textB.names.has(now);
        return old === now || (areNames && !(textB.names.has(old) && textA.names.has(now)));
      });
    });
  }

  /** Whether it only declares something that one build has, for other edits to use. */
  isDeclaring(edit: Edit): boolean {
    const [removed, added] = [linesOf(edit, "a"), linesOf(edit, "b")];
    return (removed.length === 0 || added.length === 0) && (added[0] ?? removed[0]).isDeclaration;
  }

  /** Whether it is on one of these source lines of a build, or beside one if that build has none of its lines. */
  touches(edit: Edit, side: "a" | "b", linesByFile: ReadonlyMap<string, ReadonlySet<number>>): boolean {
    const own = linesOf(edit, side);
    const lines = own.length > 0 ? own : edit.around.flatMap((pair) => pair[side] ?? []);
    return lines.some(({ tokens }) =>
      tokens.some((token) => {
        const frame = this[side].frameOf(token);
        return frame !== undefined && linesByFile.get(frame.file)?.has(frame.line) === true;
      }),
    );
  }

  private namesOnlyIn(side: "a" | "b", edit: Edit): string[] {
    const other = this[side === "a" ? "b" : "a"];
    return this[side].namesIn(linesOf(edit, side)).filter((name) => !other.names.has(name));
  }

  private addChanged(removed: readonly BuildLine[], added: readonly BuildLine[], around: LinePair[]): void {
    const pairs: LinePair[] =
      removed.length === added.length
        ? removed.map((a, index) => ({ a, b: added[index] }))
        : [...removed.map((a) => ({ a })), ...added.map((b) => ({ b }))];
    for (const pair of pairs) {
      if (this.depth === 0) this.edits.push({ pairs: [], around });
      const edit = this.edits.at(-1)!;
      edit.pairs.push(pair);
      this.pairs.push({ ...pair, edit });
      this.depth += (pair.b?.depthChange ?? 0) - (pair.a?.depthChange ?? 0);
    }
  }
}
