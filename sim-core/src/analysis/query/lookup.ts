import { elementsOf } from "../../state/collections.ts";
import { ABSENT, kindOf, readChild } from "../../state/index.ts";
import { type Fields, isObject } from "../../state/kinds.ts";

/** What an expression can name, besides the fields of the state. */
export interface ExpressionScope {
  state: unknown;
  tick: number;
  input?: unknown;
  events?: readonly { type: string; data: unknown }[];
  /** The generator's state, named `$random`. */
  random?: bigint;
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

/** What the code of an expression calls in place of a free name, a member or a step of a path. */
export class Lookup {
  /** The first tested name that the state lacked. */
  missedName: string | undefined;
  private readonly scope: ExpressionScope;
  private readonly reads: readonly NameRead[];

  constructor(scope: ExpressionScope, reads: readonly NameRead[]) {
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
      throw new AbsenceError(`It reads ${read.name} of something that is absent`);
    }
    if (!read.wasFound) read[read.name in Object(object) ? "wasFound" : "wasMissed"] = true;
    return object;
  }

  /** A number indexes a set or a BoundedList, as in a path. */
  indexed(object: unknown, isOptional: boolean): unknown {
    if (!isOptional && (object === undefined || object === null))
      throw new AbsenceError("It reads an element of something that is absent");
    const kind = kindOf(object);
    return kind === "array" || kind === "set" ? elementsOf(object as object) : object;
  }

  /** `list[id=4]`. A path takes only an own field; here a getter will do as well. */
  id(list: unknown, id: string | number, key: string): unknown {
    const element = readChild(list, { kind: "id", id, key });
    if (element !== ABSENT) return element;
    const kind = kindOf(list);
    const elements = kind === "array" || kind === "set" ? elementsOf(list as object) : [];
    return elements.find((other) => isObject(other) && (other as Fields)[key] === id);
  }

  /** `map.get(key)`. On a Table it gives a row, as in a path. */
  get(parent: unknown, key: string | number): unknown {
    const method = kindOf(parent) === "table" ? undefined : (parent as Fields | undefined)?.get;
    const child: unknown =
      typeof method === "function" ? method.call(parent, key) : readChild(parent, { kind: "get", key });
    return child === ABSENT ? undefined : child;
  }

  private findHolder(name: string): object | undefined {
    const { scope } = this;
    const { state } = scope;
    if (isObject(state) && Object.hasOwn(state, name) && !Object.hasOwn(PATH_ROOTS, name)) return state;
    if (Object.hasOwn(BUILT_INS, name)) return { [name]: BUILT_INS[name](scope) };
    if (isGlobal(name)) return globalThis;
    return isObject(state) && name in state && !(name in Object.prototype) ? state : undefined;
  }
}
