// The names that the user can write at a line are those of the source, but the code that runs is the bundle's, where
// the modules share one scope and any variable may have been renamed. A variable belongs to a file if it is declared
// or used there, and the source map says what it is called there. An import may have become a member, as in
// `import_matter.default`; both parts then lead back to the one name.
import { tokenizer, tokTypes } from "acorn";
import type { ScopedVariable, VariableScope } from "../../instrument/scopes.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { CORE_SOURCES, type MappedPosition, mappedPositionAt } from "../../simulation/source-map.ts";
import type { BundleLines, LineSite } from "./bundle-lines.ts";
import { sourceLinesOf } from "./files.ts";

export interface LineVariable {
  /** The code that reads it in the bundle. */
  code: string;
  scope: VariableScope["kind"];
  /** Whether the source has this name. The bundle's own names are understood too, but never offered. */
  isInSource: boolean;
  isReassigned: boolean;
  /** Set where it is declared further down, so that it has no value yet. */
  laterLine?: number;
}

const MAX_NAME_LENGTH = 200;

/** The identifier with which a text goes on at an offset. */
function nameAt(text: string | undefined, offset: number): string | undefined {
  const rest = text?.slice(offset, offset + MAX_NAME_LENGTH) ?? "";
  try {
    const { type, start, end } = tokenizer(rest, { ecmaVersion: "latest" }).getToken();
    return type === tokTypes.name && start === 0 ? rest.slice(0, end) : undefined;
  } catch {
    return undefined;
  }
}

const isSamePosition = (a: MappedPosition, b: MappedPosition | undefined): boolean =>
  a.file === b?.file && a.line === b.line && a.column === b.column;

/** What one file calls a variable that it uses: each name with the code that it became. */
function usesIn(
  bundle: SimulationBundle,
  { file, lines }: { file: string; lines: string[] | undefined },
  { name, usedAt }: ScopedVariable,
): Map<string, string> {
  const found = new Map<string, string>();
  for (const offset of usedAt) {
    const position = mappedPositionAt(bundle, offset);
    if (position?.file !== file) continue;
    const end = offset + name.length;
    const member = bundle.code[end] === "." ? nameAt(bundle.code, end + 1) : undefined;
    const memberPosition = member === undefined ? undefined : mappedPositionAt(bundle, end + 1);
    const isImport = isSamePosition(position, memberPosition);
    const mappedName = position.name ?? (isImport ? (memberPosition?.name ?? member) : undefined);
    const written = nameAt(lines?.[position.line - 1], position.column - 1) ?? mappedName ?? name;
    found.set(written, isImport && written !== name ? `${name}.${member}` : name);
  }
  return found;
}

const knownVariables = /* @__PURE__ */ new WeakMap<LineSite, Map<string, LineVariable>>();

/** The variables that can be named at a site, by their names in the source, innermost first. */
export function variablesAt(bundleLines: BundleLines, site: LineSite): Map<string, LineVariable> {
  if (!knownVariables.has(site)) knownVariables.set(site, findVariables(bundleLines, site));
  return knownVariables.get(site)!;
}

function findVariables(bundleLines: BundleLines, site: LineSite): Map<string, LineVariable> {
  const { bundle } = bundleLines;
  const source = { file: site.file, lines: sourceLinesOf(bundle, site.file) };
  // By how sure the name is: declared in this file, used under the bundle's name, under another, or not in the source.
  const ranks: [string, LineVariable][][] = [[], [], [], []];
  const innerNames = new Set<string>();
  for (const { kind: scope, variables } of bundleLines.scopesAt(site.start)) {
    for (const variable of variables) {
      const { name, declaredAt, initialisedAt, isReassigned } = variable;
      // A minifier gives an outer variable's name to an inner one wherever the outer one is not used.
      if (innerNames.has(name)) continue;
      innerNames.add(name);
      const declaration = declaredAt === undefined ? undefined : mappedPositionAt(bundle, declaredAt);
      const laterLine = scope === "local" && site.start < initialisedAt ? declaration?.line : undefined;
      const add = (rank: number, written: string, code = name, isInSource = rank < 3): void =>
        void ranks[rank].push([written, { code, scope, isInSource, isReassigned, laterLine }]);
      if (declaration?.file === site.file) {
        const written = declaration.name ?? name;
        const isWritten = source.lines?.[declaration.line - 1]?.includes(written) ?? true;
        if (isWritten) add(0, written);
        if (isWritten && written === name) continue;
      } else if (declaredAt !== undefined && !declaration) continue; // A helper of the bundler.
      const uses = usesIn(bundle, source, variable);
      for (const [written, code] of uses)
        if (declaredAt !== undefined) add(written === name ? 1 : 2, written, code);
      // Retick's own exports, such as `Fixed`, are of use even in a file that does not import them.
      const isOffered = declaration?.file === `${CORE_SOURCES}exports` || name === "arguments";
      if (uses.size > 0 || isOffered || declaration?.file === site.file) add(3, name);
    }
  }
  const named = new Map<string, LineVariable>();
  for (const [name, variable] of ranks.flat()) if (!named.has(name)) named.set(name, variable);
  return named;
}

/** The private members that can be named at a site: by their names in the source, those in the bundle. */
export function privateNamesAt({ bundle }: BundleLines, { privateNames }: LineSite): Map<string, string> {
  return new Map(
    privateNames
      .toReversed()
      .map(({ name, start }) => [
        `#${(mappedPositionAt(bundle, start)?.name ?? name).replace("#", "")}`,
        `#${name}`,
      ]),
  );
}
