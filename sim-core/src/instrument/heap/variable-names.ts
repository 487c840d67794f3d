// `$vars` names the variables of modules, the added globals, and each closure variable of which the heap holds one
// instance, as it does for a CommonJS module or a game that a factory makes. The game's own stand under their bare
// names. A library's, and those that share a name, stand under their files: `$vars["units.ts"].nextId`.
//
// Only a search of the whole heap finds closures. A name therefore keeps the route that the search took to it, and
// later ticks follow that route, so reading a variable over a run costs one search.
import { formatPath, type PathSegment, segmentOfKey } from "../../state/paths/segments.ts";
import type { CapturedVariable } from "../scopes.ts";
import type { Declaration } from "./declarations.ts";
import { Group, link, type Place } from "./places.ts";

export interface NamedVariable extends Required<Declaration> {
  isInModule: boolean;
  /** Where it is now, if it still exists. */
  find(): Place | undefined;
}

const isInLibrary = ({ source }: NamedVariable): boolean => source.file.includes("node_modules/");
/** Of those that share a name, the one with the lowest rank has it. */
const rankOf = (variable: NamedVariable): number =>
  (isInLibrary(variable) ? 2 : 0) + (variable.isInModule ? 0 : 1);

function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

function ownerOfName(rivals: readonly NamedVariable[]): NamedVariable | undefined {
  const [first, second] = rivals.toSorted((a, b) => rankOf(a) - rankOf(b));
  return second && rankOf(second) === rankOf(first) ? undefined : first;
}

function renamed(variable: NamedVariable, name: string, isInternal: boolean): Place[] {
  const place = variable.find();
  if (!place) return [];
  const { kind, owner, key } = place;
  return [
    {
      segment: segmentOfKey(name),
      kind,
      owner,
      key,
      isInternal,
      read: () => place.read(),
      write: (value) => place.write(value),
    },
  ];
}

export class VariableNames {
  private readonly byName: Map<string, NamedVariable[]>;
  /** By file, and there by name. Two of one name have their lines, as in "count:12". */
  private readonly byFile = new Map<string, Map<string, NamedVariable>>();

  constructor(variables: readonly NamedVariable[]) {
    const ranked = variables.toSorted((a, b) => Number(isInLibrary(a)) - Number(isInLibrary(b)));
    this.byName = groupBy(ranked, ({ name }) => name);
    for (const [file, inFile] of groupBy(ranked, ({ source }) => source.file)) {
      const names = new Map<string, NamedVariable>();
      for (const [name, rivals] of groupBy(inFile, ({ name }) => name)) {
        const owner = ownerOfName(rivals);
        for (const variable of rivals) {
          let unique = variable === owner ? name : `${name}:${variable.source.line}`;
          while (names.has(unique)) unique += "'";
          names.set(unique, variable);
        }
      }
      this.byFile.set(file, names);
    }
  }

  *places(): Generator<Place> {
    for (const [name, rivals] of this.byName) {
      const owner = ownerOfName(rivals);
      if (owner && !isInLibrary(owner)) yield* renamed(owner, name, false);
    }
    for (const [file, names] of this.byFile)
      if (![...names.values()].every((variable) => this.standsBare(variable))) yield this.filePlace(file);
  }

  /** Any variable also answers under its file, and a library's to its bare name if no other has that. */
  place(name: string): Place | undefined {
    const owner = this.byName.has(name) ? ownerOfName(this.byName.get(name)!) : undefined;
    if (owner) return renamed(owner, name, false).at(0);
    return this.byFile.has(name) ? this.filePlace(name) : undefined;
  }

  /** The paths below `$vars` of the variables that are called this. */
  pathsOfName(name: string): PathSegment[][] {
    return (this.byName.get(name) ?? []).map((variable) => {
      const { file } = variable.source;
      const [unique] = [...this.byFile.get(file)!].find(([, other]) => other === variable)!;
      return (this.standsBare(variable) ? [name] : [file, unique]).map(segmentOfKey);
    });
  }

  private standsBare(variable: NamedVariable): boolean {
    return !isInLibrary(variable) && ownerOfName(this.byName.get(variable.name)!) === variable;
  }

  private filePlace(file: string): Place {
    const names = this.byFile.get(file)!;
    const placesOf = (name: string): Place[] => {
      const variable = names.get(name);
      return variable ? renamed(variable, name, this.standsBare(variable)) : [];
    };
    return link(
      file,
      this,
      () =>
        new Group(
          () => [...names.keys()].flatMap(placesOf),
          (name) => placesOf(name).at(0),
        ),
    );
  }
}

/** Whether two closures share a variable, or have copies of it that will always be equal. */
export function isSameVariable(a: Place, b: Place): boolean {
  const value = a.read();
  if (a.key !== b.key || !Object.is(value, b.read())) return false;
  if (a.owner === b.owner || !(a.key as CapturedVariable).isReassigned) return true;
  const probe = {};
  a.write(probe);
  const isShared = b.read() === probe;
  a.write(value);
  return isShared;
}

export const listPaths = (paths: readonly PathSegment[][]): string => paths.map(formatPath).join(" and ");
