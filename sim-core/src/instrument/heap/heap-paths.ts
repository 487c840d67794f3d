// Paths into a running game's heap. They are the paths of the state, and go on where those end: into private fields
// (`unit.#hp`), into what `inspect` or `save` hides (`$live`), into the variables of modules and closures (`$vars`),
// and into those of one function (`unit.onHit.$vars.count`).
import type { Machine } from "../../simulation/machine.ts";
import { parsePath } from "../../state/paths/parse-path.ts";
import {
  formatPath,
  LIVE_PATH,
  type PathSegment,
  segmentOfKey,
  VARIABLES_PATH,
} from "../../state/paths/segments.ts";
import { heapOf } from "../exposed-code.ts";
import type { CapturedVariable } from "../scopes.ts";
import { type Declarations, declarationsOf } from "./declarations.ts";
import type { Heap } from "./heap.ts";
import { PlaceSearch, Reach, segmentsOfStep, type Step } from "./place-search.ts";
import { Group, link, type Place, Places, propertyPlace } from "./places.ts";
import { isSameVariable, listPaths, type NamedVariable, VariableNames } from "./variable-names.ts";

/** What one search of the heap found out about its variables. */
interface Survey {
  tick: number;
  names: VariableNames;
  /** For each name whose variable has several instances: two of them. */
  repeated: Map<string, Step[]>;
  repeatedKeys: Set<unknown>;
}

const GLOBALS_FILE = "globalThis";
const VARIABLES = /* @__PURE__ */ segmentOfKey(VARIABLES_PATH);

/** The shortest paths of a heap as it stood when the index was made. All are undefined for sim-core's own objects. */
export class PathIndex {
  private readonly search: PlaceSearch;
  private readonly places: Places;
  private readonly roots: readonly Step[];
  private readonly globalObject: object;

  constructor(search: PlaceSearch, places: Places, roots: readonly Step[], globalObject: object) {
    this.globalObject = globalObject;
    this.search = search;
    this.places = places;
    this.roots = roots;
  }

  ofObject(object: object): string | undefined {
    const step = this.stepTo(object);
    return step && formatPath(segmentsOfStep(step));
  }

  /** `owner` and `key` are as in a `Place`, so a property that was just written to needs no more than these. */
  ofPlace(place: Pick<Place, "owner" | "key"> & Partial<Place>): string | undefined {
    const { owner, key } = place;
    if (place.kind === "variable") {
      const step = this.search.variables.find((other) => isSameVariable(other.place!, place as Place));
      return step && formatPath(segmentsOfStep(step));
    }
    const isGlobal = owner === this.globalObject;
    const step = isGlobal ? undefined : this.stepTo(owner);
    if (!step) return isGlobal ? this.ofGlobal(String(key)) : undefined;
    // The lists inside one of sim-core's collections hold that collection's entries.
    const holders = step.place?.isInternal && step.parent ? [step.parent, step] : [step];
    for (const holder of holders) {
      if (ArrayBuffer.isView(holder.value)) break;
      for (const other of this.places.of(holder.value))
        if (
          other.owner === this.places.opened(owner) &&
          (other.key === key || (other.kind === "field" && String(other.key) === key))
        )
          return formatPath([...segmentsOfStep(holder), other.segment]);
    }
    return formatPath([...segmentsOfStep(step), place.segment ?? segmentOfKey(String(key))]);
  }

  /** The paths of the instances of the variable that is declared at this offset of the bundle. */
  ofVariable(offset: number): string[] {
    const instances: Step[] = [];
    for (const step of this.search.variables) {
      const isIt = (step.place!.key as CapturedVariable).offset === offset;
      if (isIt && !instances.some(({ place }) => isSameVariable(place!, step.place!))) instances.push(step);
    }
    return instances.map((step) => formatPath(segmentsOfStep(step)));
  }

  private stepTo(object: object): Step | undefined {
    const opened = this.places.opened(object);
    return opened && this.search.steps.get(opened);
  }

  private ofGlobal(name: string): string {
    const bare = this.places.find(this.roots.at(-1)!.value, segmentOfKey(name));
    return formatPath([
      VARIABLES,
      ...(bare?.owner === this.globalObject ? [name] : [GLOBALS_FILE, name]).map(segmentOfKey),
    ]);
  }
}

/**
 * Lists, reads and writes the places of a machine whose instance has a `Heap`.
 *
 *     const paths = heapPathsOf(machine)!;
 *     paths.resolve("$vars.nextId")?.write(7);
 *     for (const place of paths.placesOf(machine.state)) console.log(place.segment, place.read());
 *     paths.index().ofObject(unit); // "units[id=4]", "$live.pool[2]" or "$vars.cache.get(4)"
 */
export class HeapPaths {
  /** The value of `$vars`. */
  readonly variables: Group;
  readonly places: Places;
  private readonly machine: Machine;
  private readonly heap: Heap;
  private readonly declarations: Declarations;
  private survey: Survey | undefined;
  private declaredNames: Set<string> | undefined;

  constructor(machine: Machine, heap: Heap) {
    this.machine = machine;
    this.heap = heap;
    this.declarations = declarationsOf(machine.instance.bundle!);
    this.places = new Places(heap, this.declarations, machine.simulation.keys);
    this.variables = new Group(
      () => [...this.takeSurvey().names.places(), ...this.otherRoots()],
      (name) => this.findVariable(name),
    );
  }

  /** All of a value's places, the internal ones too. A `Group` is a value like any other here. */
  placesOf(value: unknown): Iterable<Place> {
    return this.places.of(value);
  }

  /** `shown` gives what a state path starts from. It is asked only for such a path, since it calls `inspect` or `save`. */
  resolve(
    path: string | readonly PathSegment[],
    shown = (): unknown => this.machine.shownData(),
  ): Place | undefined {
    const segments = typeof path === "string" ? parsePath(path) : path;
    this.machine.instance.activate?.();
    const root = segments.length > 0 ? this.rootPlace(segments[0]) : undefined;
    return root
      ? this.follow(root, segments.slice(1))
      : this.follow(link("$", this.machine, shown), segments);
  }

  /**
   * Searches the whole heap. A path into the shown state comes before one under `$live`, and that before one under
   * `$vars`. With `shown` null, neither `inspect` nor `save` is called, and their game has no state paths.
   */
  index(shown: unknown = this.machine.shownData()): PathIndex {
    const { machine } = this;
    const { inspect, save } = machine.simulation;
    machine.instance.activate?.();
    const roots = [
      { value: shown ?? (inspect || save ? undefined : machine.state) },
      ...[{ kind: "random" } as const, segmentOfKey(LIVE_PATH), VARIABLES].map((segment) =>
        stepOf(this.rootPlace(segment)!),
      ),
    ];
    const search = new PlaceSearch(this.places);
    for (const root of roots) search.search([root], Reach.data);
    search.search([], Reach.closures);
    search.search([], Reach.internals);
    return new PathIndex(search, this.places, roots, this.heap.globals.object);
  }

  /** Whether the heap holds several instances of this variable, which then has no name under `$vars`. */
  isRepeated({ key }: Place): boolean {
    return (this.survey?.tick === this.machine.tick ? this.survey : this.takeSurvey()).repeatedKeys.has(key);
  }

  /** Where several variables are called this, a sentence that gives their paths. */
  explainAmbiguity(name: string): string | undefined {
    const named = this.survey?.names.pathsOfName(name).map((path) => [VARIABLES, ...path]) ?? [];
    const paths = [...named, ...(this.survey?.repeated.get(name) ?? []).map(segmentsOfStep)];
    return paths.length > 1
      ? `Several variables are called ${name}, such as ${listPaths(paths.slice(0, 3))}.`
      : undefined;
  }

  private rootPlace(segment: PathSegment): Place | undefined {
    const { machine } = this;
    if (segment.kind === "random") return link(segment, machine, () => machine.random);
    const name = segment.kind === "field" ? segment.name : undefined;
    if (name === LIVE_PATH) return link(segment, machine, () => machine.state);
    return name === VARIABLES_PATH ? link(segment, machine, () => this.variables) : undefined;
  }

  private follow(start: Place, segments: readonly PathSegment[]): Place | undefined {
    let place: Place | undefined = start;
    for (const segment of segments) place = place && this.places.find(place.read(), segment);
    return place;
  }

  /** Where each route to a closure starts, unless it starts at the state. They are not shown. */
  private otherRoots(): Place[] {
    const { machine } = this;
    const globals = (): Place[] =>
      this.heap.globals.addedNames().map((name) => propertyPlace(this.heap.globals.object, name));
    return [
      link("$modules", machine, () => new Group(() => this.places.variablesOf(this.heap.modules)), true),
      link("$simulation", machine, () => machine.simulation, true),
      link("$globals", machine, () => new Group(globals), true),
      link("$config", machine, () => machine.config, true),
    ];
  }

  private findVariable(name: string): Place | undefined {
    const other = name.startsWith("$") && this.otherRoots().find(({ key }) => key === name);
    const known = other || this.survey?.names.place(name);
    if (known) return known;
    if (!this.mayExist(name) || this.survey?.tick === this.machine.tick || this.isStillAmbiguous(name))
      return undefined;
    return this.takeSurvey().names.place(name);
  }

  /** Spares a misspelt name a search at each tick. */
  private mayExist(name: string): boolean {
    this.declaredNames ??= new Set(
      this.heap.registry.sites.flatMap(({ variables }) =>
        variables.flatMap((variable) => {
          const declaration = this.declarations.of(variable);
          return declaration?.source ? [declaration.name, declaration.source.file] : [];
        }),
      ),
    );
    return (
      this.declaredNames.has(name) || name === GLOBALS_FILE || Object.hasOwn(this.heap.globals.object, name)
    );
  }

  private isStillAmbiguous(name: string): boolean {
    const paths = this.survey?.names
      .pathsOfName(name)
      .map((path) => path.length > 1 && this.follow(this.rootPlace(VARIABLES)!, path));
    const instances = this.survey?.repeated.get(name)?.map((step) => this.findAgain(step)());
    return [paths, instances].some((places) => places !== undefined && places.filter(Boolean).length > 1);
  }

  /** Gives the place that a step's route leads to at a later tick, if that is still the same variable. */
  private findAgain(step: Step): () => Place | undefined {
    const segments = segmentsOfStep(step);
    const { key } = step.place!;
    return () => {
      const place = this.resolve(segments);
      return place?.key === key ? place : undefined;
    };
  }

  private takeSurvey(): Survey {
    const { machine, heap, declarations } = this;
    machine.instance.activate?.();
    const globals = heap.globals.addedNames();
    const variables: NamedVariable[] = globals.map((name) => ({
      name,
      source: { file: GLOBALS_FILE, line: 0 },
      isInModule: true,
      find: () =>
        Object.hasOwn(heap.globals.object, name) ? propertyPlace(heap.globals.object, name) : undefined,
    }));
    const base = stepOf(this.rootPlace(VARIABLES)!);
    const roots = this.otherRoots().map((place) => stepOf(place, base));
    const search = new PlaceSearch(this.places);
    // Routes from a module are the likeliest to last.
    search.search([...roots, stepOf(this.rootPlace(segmentOfKey(LIVE_PATH))!)], Reach.internals);
    const instancesOf = new Map<unknown, Step[]>();
    for (const step of search.variables) {
      const instances = instancesOf.get(step.place!.key);
      if (!instances) instancesOf.set(step.place!.key, [step]);
      else if (instances.length < 2 && !isSameVariable(instances[0].place!, step.place!))
        instances.push(step);
    }
    const repeated: Survey["repeated"] = new Map();
    const constants = new Map<string, unknown>();
    for (const [key, instances] of instancesOf) {
      const variable = key as CapturedVariable;
      const { name, source } = declarations.of(variable)!;
      if (!source) continue;
      const [{ place, value }] = instances;
      const isInModule = place!.owner === heap.modules;
      // Each CommonJS module of a library has its own constant for what it imports.
      const likeness = `${source.file} ${name}`;
      const isAlias =
        !isInModule && !variable.isReassigned && constants.has(likeness) && constants.get(likeness) === value;
      if (!variable.isReassigned) constants.set(likeness, value);
      if (instances.length > 1) repeated.set(name, instances);
      else if (!isAlias)
        variables.push({
          name,
          source,
          isInModule,
          find: isInModule ? () => place : this.findAgain(instances[0]),
        });
    }
    const repeatedKeys = new Set([...instancesOf].flatMap(([key, { length }]) => (length > 1 ? [key] : [])));
    return (this.survey = {
      tick: machine.tick,
      names: new VariableNames(variables),
      repeated,
      repeatedKeys,
    });
  }
}

const stepOf = (place: Place, parent?: Step): Step => ({ value: place.read(), place, parent });

const byMachine = /* @__PURE__ */ new WeakMap<Machine, HeapPaths>();

/** Undefined for a machine that runs plain code. */
export function heapPathsOf(machine: Machine): HeapPaths | undefined {
  const heap = heapOf(machine.instance);
  if (heap && !byMachine.has(machine)) byMachine.set(machine, new HeapPaths(machine, heap));
  return byMachine.get(machine);
}
