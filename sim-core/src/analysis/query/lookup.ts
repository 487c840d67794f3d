import { elementsOf } from "../../state/collections.ts";
import { ABSENT, kindOf, readChild } from "../../state/index.ts";
import { type Fields, isObject, isReference } from "../../state/kinds.ts";
import { isHeapRoot } from "../../state/paths/unhashed-paths.ts";

/** What an expression can name, besides the fields of the state. */
export interface ExpressionScope {
  state: unknown;
  tick: number;
  input?: unknown;
  events?: readonly { type: string; data: unknown }[];
  /** The generator's state, named `$random`. */
  random?: bigint;
}

/** An expression's way to the running game. Each method throws where the evaluation has to be made in another way. */
export interface GameAccess {
  /** Called before a member is read. `name` is undefined for one that is computed. */
  beforeRead(object: object, name: string | undefined): void;
  /** `$live` or `$vars`. */
  root(name: string): unknown;
  /** A private field, or a function's `$vars`. Gives `ABSENT` where there is none. */
  hidden(object: object, name: string): unknown;
}

/** One place at which an expression reads a name or a field. Evaluations note what they find there. */
export interface NameRead {
  name: string;
  /** False where the expression may only be asking whether there is such a field, as in `unit.target?.id`. */
  needsValue: boolean;
  /** For a free name that is only being tested, as in `!winner`: it is undefined at a tick that lacks it. */
  isTested?: boolean;
  wasFound?: boolean;
  wasMissed?: boolean;
}

/** An expression reached for something that this tick does not have. */
export class AbsenceError extends TypeError {}

type BuiltIn = (scope: ExpressionScope) => unknown;

const stateOf: BuiltIn = ({ state }) => state;
const tickOf: BuiltIn = ({ tick }) => tick;
const inputOf: BuiltIn = ({ input }) => input;
const eventsOf: BuiltIn = ({ events }) => events ?? [];

/** These mean in an expression what they mean in a path, so no field hides them. */
const PATH_ROOTS: Readonly<Record<string, BuiltIn>> = { $: stateOf, $random: ({ random }) => random };
const OF_THE_RECORD: Readonly<Record<string, BuiltIn>> = {
  tick: tickOf,
  $tick: tickOf,
  input: inputOf,
  $input: inputOf,
  events: eventsOf,
  $events: eventsOf,
};
const BUILT_INS: Readonly<Record<string, BuiltIn>> = { ...PATH_ROOTS, ...OF_THE_RECORD, state: stateOf };

/** Besides the capitalised ones. A host's own, such as a worker's `name`, would pass for a missing field. */
const LOWER_CASE_GLOBALS = [
  "undefined",
  "globalThis",
  "isNaN",
  "isFinite",
  "parseInt",
  "parseFloat",
  "structuredClone",
];

function isGlobal(name: string): boolean {
  return (name[0] !== name[0].toLowerCase() || LOWER_CASE_GLOBALS.includes(name)) && name in globalThis;
}

/** Whether a name has a value without the state, unless a field of the state hides it. */
export function isKnownWithoutState(name: string): boolean {
  return Object.hasOwn(OF_THE_RECORD, name) || isGlobal(name);
}

/** `list[id=4]`. A path takes only an own field; here a getter will do as well. */
export function elementWithId(
  list: unknown,
  id: string | number,
  key: string,
  beforeRead?: (object: unknown, name?: string) => void,
): unknown {
  beforeRead?.(list);
  const element = readChild(list, { kind: "id", id, key });
  if (element !== ABSENT) return element;
  const kind = kindOf(list);
  const elements = kind === "array" || kind === "set" ? elementsOf(list as object) : [];
  return elements.find(
    (other) => isObject(other) && (beforeRead?.(other, key), (other as Fields)[key] === id),
  );
}

/** The globals that expressions have named, such as `Math`. Their methods are not the game's. */
const namedGlobals = /* @__PURE__ */ new Set<unknown>([Math]);

/** What the code of an expression calls in place of a free name, a member or a step of a path. */
export class Lookup {
  /** The first tested name that the state lacked. */
  missedName: string | undefined;
  private readonly scope: ExpressionScope;
  private readonly reads: readonly NameRead[];
  private readonly game: GameAccess | undefined;

  constructor(scope: ExpressionScope, reads: readonly NameRead[], game?: GameAccess) {
    this.game = game;
    this.scope = scope;
    this.reads = reads;
  }

  /** The object that has a free name: a field of the state comes first, and a member of the state's class last. */
  holderOf(index: number): unknown {
    const read = this.reads[index];
    const holder = this.findHolder(read.name);
    read[holder ? "wasFound" : "wasMissed"] = true;
    if (holder || !read.needsValue) return holder ?? {};
    if (!read.isTested) throw new AbsenceError(`The state has no field ${read.name}`);
    this.missedName ??= read.name;
    return {};
  }

  /** `state` in `state.hp`. A field named `state` that has no `hp` hides nothing there. */
  stateFor(name: string): unknown {
    const { state } = this.scope;
    const field = readChild(state, { kind: "field", name: "state" });
    if (field === ABSENT) return state;
    return name in Object(field) || (isObject(field) && !(name in Object(state))) ? field : state;
  }

  /** Gives back the object whose member is about to be read. */
  parent(object: unknown, index: number, isOptional: boolean): unknown {
    const read = this.reads[index];
    if (object === undefined || object === null) {
      if (isOptional) return object;
      throw new AbsenceError(`It reads ${read.name} of a value that is absent`);
    }
    this.beforeRead(object, read.name);
    if (!read.wasFound) read[read.name in Object(object) ? "wasFound" : "wasMissed"] = true;
    return object;
  }

  /** As `parent`, for a member that JavaScript itself cannot read. */
  hiddenHolder(object: unknown, index: number, isOptional: boolean): unknown {
    const { name } = this.reads[index];
    const isHidden = isReference(object) && !Object.hasOwn(object, name);
    const value = isHidden && this.game ? this.game.hidden(object, name) : ABSENT;
    return this.parent(value === ABSENT ? object : { [name]: value }, index, isOptional);
  }

  /** A number indexes a set or a BoundedList, as in a path. */
  indexed(object: unknown, isOptional: boolean): unknown {
    if (!isOptional && (object === undefined || object === null))
      throw new AbsenceError("It reads an element of a value that is absent");
    this.beforeRead(object, undefined);
    const kind = kindOf(object);
    return kind === "array" || kind === "set" ? elementsOf(object as object) : object;
  }

  id(list: unknown, id: string | number, key: string): unknown {
    return elementWithId(list, id, key, (object, name) => this.beforeRead(object, name));
  }

  /** `map.get(key)`. On a Table it gives a row, as in a path. */
  get(parent: unknown, key: string | number): unknown {
    this.beforeRead(parent, "get");
    const method = kindOf(parent) === "table" ? undefined : (parent as Fields | undefined)?.get;
    const child: unknown =
      typeof method === "function" ? method.call(parent, key) : readChild(parent, { kind: "get", key });
    return child === ABSENT ? undefined : child;
  }

  private beforeRead(object: unknown, name: string | undefined): void {
    if (isReference(object) && !namedGlobals.has(object)) this.game?.beforeRead(object, name);
  }

  private findHolder(name: string): object | undefined {
    const { scope, game } = this;
    const { state } = scope;
    const isField = isObject(state) && Object.hasOwn(state, name) && !Object.hasOwn(PATH_ROOTS, name);
    if (!isField && Object.hasOwn(BUILT_INS, name)) return { [name]: BUILT_INS[name](scope) };
    if (!isField && game && isHeapRoot(name)) return { [name]: game.root(name) };
    if (!isField && isGlobal(name)) {
      namedGlobals.add((globalThis as Fields)[name]);
      return globalThis;
    }
    this.beforeRead(state, name);
    return isField || (isObject(state) && name in state && !(name in Object.prototype)) ? state : undefined;
  }
}
