import type { AnyNode } from "acorn";
import { RetickError } from "../../errors.ts";
import { scopeFinder, type VariableScope } from "../../instrument/scopes.ts";
import { findSites, type Site } from "../../instrument/statement-sites.ts";
import { parseBundle } from "../../instrument/syntax.ts";
import { announceStep } from "../../simulation/host.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { CORE_SOURCES, frameAtOffset, mappedPositionAt } from "../../simulation/source-map.ts";
import { findSourceFile, sourceLinesOf } from "./files.ts";
import { WriteAnalysis } from "./writes.ts";

/** Lines and columns count from 1. */
export interface SourcePlace {
  /** Its name in the replay, or any path that ends alike. */
  file: string;
  line: number;
  /** Chooses among several statements on the line. */
  column?: number;
}

export interface LineSite extends Site, Required<SourcePlace> {
  /** Its position among the bundle's `sites`. */
  index: number;
}

const known = /* @__PURE__ */ new WeakMap<SimulationBundle, BundleLines>();

/** A line that only defines a function, such as `const double = (x) => 2 * x` in a module, stands for its calls. */
function inOrderOfChoice(sites: LineSite[]): LineSite[] {
  const inner = sites.findIndex(({ isTopLevel, kind }) => !isTopLevel && kind !== "definition");
  return inner <= 0 ? sites : [...sites.slice(inner), ...sites.slice(0, inner)];
}

/** A bundle's code, by the source lines that it came from. */
export class BundleLines {
  readonly bundle: SimulationBundle;
  /** Each statement, each start of a scope, and the first code on any other line. */
  readonly sites: LineSite[] = [];
  private readonly tree: AnyNode;
  private readonly sitesByFile = new Map<string, Map<number, LineSite[]>>();
  private findScopes: ((offset: number) => VariableScope[]) | undefined;
  private writeAnalysis: WriteAnalysis | undefined;

  private constructor(bundle: SimulationBundle) {
    this.bundle = bundle;
    this.tree = parseBundle(bundle.code);
    // The passes over a large bundle must not add up to what a host takes for an endless loop.
    announceStep();
    for (const site of findSites(this.tree)) this.add(site);
    announceStep();
  }

  static of(bundle: SimulationBundle): BundleLines {
    if (!known.has(bundle)) known.set(bundle, new BundleLines(bundle));
    return known.get(bundle)!;
  }

  get writes(): WriteAnalysis {
    if (!this.writeAnalysis) announceStep();
    return (this.writeAnalysis ??= new WriteAnalysis(this.tree, this.bundle));
  }

  /** Whether a function may change what the modules hold, which a keyframe then lacks though its hash matches. */
  get changesModules(): boolean {
    const { variables } = this.scopesAt(this.tree.end - 1).find(({ kind }) => kind === "modules") ?? {};
    const isInFunction = (offset: number): boolean => this.scopesAt(offset)[0].kind !== "modules";
    return (variables ?? []).some(
      ({ declaredAt, usedAt, isReassigned }) =>
        declaredAt !== undefined &&
        frameAtOffset(this.bundle, declaredAt) !== undefined &&
        (isReassigned || usedAt.some((offset) => isInFunction(offset) && this.writes.mayChangeAt(offset))),
    );
  }

  scopesAt(offset: number): VariableScope[] {
    return (this.findScopes ??= scopeFinder(this.tree))(offset);
  }

  /** Each line of a file that has code, with its sites. The first is the one that counts as the line. */
  linesOf(file: string): [line: number, sites: LineSite[]][] {
    return Array.from(this.sitesByFile.get(file) ?? [], ([line, sites]) => [line, inOrderOfChoice(sites)]);
  }

  /** The sites that a place may mean, the likeliest first. Throws where there are none. */
  sitesAt({ file: name, line, column }: SourcePlace): LineSite[] {
    const file = findSourceFile(this.bundle, name);
    const sites = this.sitesByFile.get(file)?.get(line);
    if (!sites) throw this.noCode(file, line);
    const nearest = sites.findLastIndex((site) => column !== undefined && site.column <= column);
    return nearest < 0 ? inOrderOfChoice(sites) : sites.slice(nearest);
  }

  private add(site: Site): void {
    const frame = mappedPositionAt(this.bundle, site.anchor);
    if (!frame || frame.file.startsWith(CORE_SOURCES)) return;
    const { file, line, column } = frame;
    // A minifier moves earlier statements into a later one, as in `return a(), b`.
    const firstPart =
      site.firstPart === undefined ? undefined : mappedPositionAt(this.bundle, site.firstPart);
    if (firstPart?.file === file && firstPart.line < line) return;
    if (!this.sitesByFile.has(file)) this.sitesByFile.set(file, new Map());
    const lines = this.sitesByFile.get(file)!;
    const isPart = (site.kind === "operand" || site.kind === "entry") && !site.opensScope;
    if (isPart && lines.has(line)) return;
    const added = Object.assign(site, { file, line, column, index: this.sites.length });
    this.sites.push(added);
    if (!lines.get(line)?.push(added)) lines.set(line, [added]);
  }

  private noCode(file: string, line: number): RetickError {
    const lines = [...(this.sitesByFile.get(file)?.keys() ?? [])].sort((a, b) => a - b);
    const nearest = [lines.findLast((other) => other < line), lines.find((other) => other > line)]
      .filter((other) => other !== undefined)
      .map((other) => `${file}:${other}`);
    const lineCount = sourceLinesOf(this.bundle, file)?.length ?? Infinity;
    const fault = line > lineCount ? `${file} has no line ${line}.` : `No code runs at ${file}:${line}.`;
    const choices =
      nearest.length === 0
        ? "None of that file's code is in the bundle."
        : `The nearest ${nearest.length > 1 ? "lines with code are" : "line with code is"} ${nearest.join(" and ")}.`;
    return new RetickError("bad-input", `${fault} ${choices}`);
  }
}
