import { RetickError } from "../../errors.ts";
import { isKnownWithoutState } from "../query/lookup.ts";
import type { BundleLines, LineSite, SourcePlace } from "./bundle-lines.ts";
import { nearestChoices, sourceLinesOf } from "./files.ts";
import { LineExpression } from "./line-expression.ts";
import { type LineVariable, privateNamesAt, variablesAt } from "./line-scope.ts";
import type { Hit } from "./listener.ts";

/** A minified file may have thousands on one line. */
const MAX_TRIED_SITES = 12;

/** What an expression can name at any line, unless a variable hides it. */
const BUILT_INS = new Map<string, (hit: Hit) => unknown>([
  ["tick", ({ tick }) => tick],
  ["$tick", ({ tick }) => tick],
  ["$live", ({ state }) => state],
]);

const isGlobal = (name: string): boolean => isKnownWithoutState(name) && name in globalThis;

/** Some expressions, bound to the first site of a line at which all their names are in scope. */
export class LineQuery {
  readonly site: LineSite;
  /** Whether that is not the line's first site, but one further in, such as the body of a loop. */
  readonly isInner: boolean;
  readonly variables: Map<string, LineVariable>;
  /** Whether any expression that has an evaluator may write. */
  mayWrite = false;
  private readonly lines: BundleLines;
  /** The code of each value that the site's accessor reads. */
  private readonly slots: string[] = [];

  /** Throws a RetickError with the code "bad-input" for a place with no code, or a name that is not in scope. */
  constructor(lines: BundleLines, place: SourcePlace, expressions: readonly LineExpression[]) {
    this.lines = lines;
    const sites = lines.sitesAt(place).slice(0, MAX_TRIED_SITES);
    const names = expressions.flatMap(({ names, privateNames }) => [...names, ...privateNames]);
    const offered = new Map<string, LineVariable | undefined>();
    let fewestMissing: string[] | undefined;
    for (const site of sites) {
      const variables = variablesAt(lines, site);
      const privateNames = privateNamesAt(lines, site);
      const missing = names.filter((name) =>
        variables.has(name)
          ? variables.get(name)!.laterLine !== undefined
          : !(name === "this" || privateNames.has(name) || BUILT_INS.has(name) || isGlobal(name)),
      );
      if (missing.length === 0) {
        [this.site, this.variables, this.isInner] = [site, variables, site !== sites[0]];
        return;
      }
      if (!fewestMissing || missing.length < fewestMissing.length) fewestMissing = missing;
      for (const [name, variable] of variables) if (variable.isInSource) offered.set(name, variable);
      for (const name of privateNames.keys()) offered.set(name, undefined);
    }
    throw this.notInScope(fewestMissing![0], sites[0], offered);
  }

  /** The code of a function that reads, at the site, all that has been asked for so far. */
  get accessor(): string {
    const cases = this.slots.map((code, key) => `case ${key}:return ${code};`);
    return `(retickKey,retickObject)=>{switch(retickKey){${cases.join("")}}}`;
  }

  /** Gives the function that reads a variable at a hit. */
  reader(name: string): (hit: Hit) => unknown {
    const code = name === "this" ? name : this.variables.get(name)?.code;
    if (code === undefined) return BUILT_INS.get(name) ?? (() => Reflect.get(globalThis, name));
    const key = this.slots.push(code) - 1;
    return (hit) => hit.read(key);
  }

  /** Gives the function that evaluates an expression at a hit, and keeps of its value what `keep` makes. */
  evaluator<Kept>(expression: LineExpression, keep: (value: unknown) => Kept): (hit: Hit) => Kept {
    const readers = expression.names.map((name) => this.reader(name));
    const inBundle = privateNamesAt(this.lines, this.site);
    const keys = new Map(
      [...expression.privateNames].map((name) => [
        name,
        this.slots.push(`retickObject.${inBundle.get(name)}`) - 1,
      ]),
    );
    let current: Hit;
    const evaluate = expression.evaluator((object, name) => current.read(keys.get(name)!, object));
    const codeOf = (name: string): string => this.variables.get(name)?.code ?? name;
    const mayWrite = this.lines.writes.mayWrite(expression.tree, codeOf, expression.idSteps);
    this.mayWrite ||= mayWrite;
    return (hit) => {
      current = hit;
      const values = readers.map((read) => read(hit));
      return hit.isolate(values, mayWrite, () => keep(evaluate(values)));
    };
  }

  private notInScope(
    name: string,
    { file, line }: LineSite,
    offered: Map<string, LineVariable | undefined>,
  ): RetickError {
    const laterLine = offered.get(name)?.laterLine;
    if (laterLine !== undefined) {
      const lines = this.lines
        .linesOf(file)
        .filter(([other, [site]]) => other > laterLine && site.kind !== "operand");
      const next = lines.length > 0 ? ` Try ${file}:${lines[0][0]}.` : "";
      const where = laterLine === line ? "that line" : `line ${laterLine}`;
      return new RetickError(
        "bad-input",
        `\`${name}\` has no value yet at ${file}:${line}, since ${where} declares it and has not run.${next}`,
      );
    }
    const choices = [...offered].flatMap(([other, variable]) =>
      variable?.laterLine === undefined ? other : [],
    );
    const nearest = nearestChoices(choices, name).map((choice) => `\`${choice}\``);
    const isInFile = sourceLinesOf(this.lines.bundle, file)?.some((text) =>
      text.split(/[^\w$#]/).includes(name),
    );
    const sentences = [
      `\`${name}\` is not in scope at ${file}:${line}.`,
      isInFile &&
        "If it is a constant or an enum, the bundler may have replaced it by its value, so write the value.",
      nearest.length > 0 && `The nearest names there are ${nearest.join(", ")}.`,
    ];
    return new RetickError("bad-input", sentences.filter(Boolean).join(" "));
  }
}

/** Refuses `a = b`, which is most likely a comparison with a sign missing. */
export function parseCondition(text: string | undefined): LineExpression | undefined {
  if (!text?.trim()) return undefined;
  const condition = new LineExpression(text);
  if (condition.tree.type !== "AssignmentExpression" || condition.tree.operator !== "=") return condition;
  throw new RetickError("bad-input", `The condition "${text}" assigns a value. To compare, use ===.`);
}
