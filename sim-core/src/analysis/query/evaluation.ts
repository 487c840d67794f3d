// One evaluation of one field at one tick. It changes nothing, and takes the cheapest way that is sure:
//
// - A path, or an expression that only reads, runs on the state as it is.
// - One that may write, as `sort` or a draw from a generator does, runs on a copy.
// - One that reads what the hash leaves out needs the heap of an instance that ran from the first tick, since no
//   snapshot holds that.
// - One that reaches the game's getters or methods runs on such an instance of journaled code, whose writes are
//   taken back.
//
// Which way it is may show only halfway through. The evaluation then raises the field's `need` and throws `RETRY`.
import { heapOf } from "../../instrument/exposed-code.ts";
import { HeapCopier } from "../../instrument/heap/heap-copier.ts";
import { type HeapPaths, heapPathsOf } from "../../instrument/heap/heap-paths.ts";
import { Group } from "../../instrument/heap/places.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import type { TickRecord } from "../../replay/index.ts";
import { decodeInert } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { builtInName, Family, knownRecordType } from "../../state/classes.ts";
import { leftOutOfCopies } from "../../state/gaps.ts";
import {
  ABSENT,
  type Codec,
  formatPath,
  type PathSegment,
  readChild,
  type ShownState,
} from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { explainAbsence } from "../../state/paths/explain-absence.ts";
import { LIVE_PATH, segmentOfKey } from "../../state/paths/segments.ts";
import {
  isFunctionMark,
  leavesHashedState,
  mayHide,
  unhashedMembersOf,
} from "../../state/paths/unhashed-paths.ts";
import { objectsIn } from "../live-objects.ts";
import { type Field, Need } from "./field.ts";
import { journal } from "./journal.ts";
import type { ExpressionScope, GameAccess } from "./lookup.ts";
import { withPortableValues } from "./portable-values.ts";
import { needsCode, noHeap } from "./unhashed-messages.ts";
import { refuseMissingMembers } from "./values.ts";

/** Makes of a value what is to be kept. The value may be live, and then `codec` is the one that knows its classes. */
export type Keep = (value: unknown, codec: Codec | undefined) => unknown;

/** One tick's state, in each form that an evaluation may need. */
export interface TickState {
  /** Not to be written to. */
  shown: ShownState;
  /** Set where `shown` is live. */
  codec?: Codec;
  encoded(): Uint8Array;
  /** The machine that holds this state, with its shown data. Absent where the state came from a frame or the file. */
  live?: { machine: Machine; data: unknown };
  /** What the engine that gave it can meet. */
  meets: Need;
  /** Set by an evaluation whose writes could not all be taken back. */
  isSpoilt?: boolean;
}

/** Thrown out of an evaluation that has to be made again, on an engine that meets the field's need. */
export const RETRY = /* @__PURE__ */ Symbol("retry");

/**
 * Each evaluation decodes its own input and events, so it may do with them as it likes. It is a class because an
 * object literal with getters costs more to make than most expressions take to run.
 */
class TickScope implements ExpressionScope {
  readonly tick: number;
  readonly state: unknown;
  readonly random: bigint | undefined;
  private readonly record: TickRecord;
  private readonly hasInput: boolean;
  private readonly codec: Codec | undefined;
  private decodedInput: unknown;
  private decodedEvents: ExpressionScope["events"];

  constructor(record: TickRecord, hasInput: boolean, shown: Partial<ShownState>, codec: Codec | undefined) {
    this.tick = record.tick;
    this.state = shown.data;
    this.random = shown.random;
    this.record = record;
    this.hasInput = hasInput;
    this.codec = codec;
  }

  get input(): unknown {
    return this.hasInput ? (this.decodedInput ??= this.decode(this.record.input)) : undefined;
  }

  get events(): ExpressionScope["events"] {
    return (this.decodedEvents ??= this.record.marks
      .filter(({ kind }) => kind === "event")
      .map(({ label, data }) => ({ type: label, data: this.decode(data) })));
  }

  private decode(bytes: Uint8Array): unknown {
    return journal.isOn && this.codec ? this.codec.decode(bytes) : decodeInert(bytes);
  }
}

const classKinds = /* @__PURE__ */ new WeakMap<object, "game" | "placeholder" | "other">();

/** A "placeholder" stands for an unregistered class in decoded data, and says nothing of that class's members. */
function classKindOf(object: object): "game" | "placeholder" | "other" {
  const prototype = Reflect.getPrototypeOf(object);
  if (prototype === null || prototype === Object.prototype) return "other";
  if (!classKinds.has(prototype)) {
    const family = knownRecordType(prototype)?.family;
    const isGame = family === undefined && builtInName(prototype) === undefined;
    classKinds.set(
      prototype,
      isGame ? "game" : (family ?? 0) >= Family.unregistered ? "placeholder" : "other",
    );
  }
  return classKinds.get(prototype)!;
}

const groupsOfViews = /* @__PURE__ */ new WeakMap<object, Group>();

/** A group of places as an object that JavaScript can read. */
function viewOf(value: unknown): unknown {
  if (!(value instanceof Group)) return value;
  const placeOf = (name: string | symbol): ReturnType<Group["place"]> =>
    typeof name === "string" ? value.place(name) : undefined;
  const view = new Proxy(
    {},
    {
      get: (_, name) => viewOf(placeOf(name)?.read()),
      has: (_, name) => placeOf(name) !== undefined,
      ownKeys: () =>
        [...value.places()].flatMap(({ segment, isInternal }) =>
          segment.kind === "field" && !isInternal ? segment.name : [],
        ),
      getOwnPropertyDescriptor(_, name) {
        const place = placeOf(name);
        return place && { value: viewOf(place.read()), enumerable: true, configurable: true };
      },
    },
  );
  groupsOfViews.set(view, value);
  return view;
}

export class Evaluation implements GameAccess {
  private readonly engine: ReplayEngine;
  private readonly field: Field;
  private readonly keep: Keep;
  private readonly record: TickRecord;
  private readonly state: TickState | undefined;
  /** Whether the game's code may run as things are, or else none can be reached. */
  private isUnguarded = false;

  /** `state` is left out for a field that needs none. */
  constructor(
    engine: ReplayEngine,
    field: Field,
    keep: Keep,
    record: TickRecord,
    state: TickState | undefined,
  ) {
    this.engine = engine;
    this.field = field;
    this.keep = keep;
    this.record = record;
    this.state = state;
  }

  /** What `keep` makes of the value, or `ABSENT`. */
  run(): unknown {
    const { field, state } = this;
    if (!state) return field.expression ? this.runOn(undefined) : ABSENT;
    const isDecoded = field.readsDecoded && state.codec !== undefined;
    const shown = isDecoded ? { ...state.shown, data: decodeInert(state.encoded()) } : state.shown;
    if (field.isUnhashed === undefined) this.findIgnored(state);
    let value = field.readPath(shown);
    if (value !== ABSENT)
      return field.isUnhashed
        ? this.keepUnhashed(value)
        : this.keep(value, isDecoded ? undefined : state.codec);
    if (field.segments && leavesHashedState(shown.data, field.segments))
      value = this.readHeap(field.segments);
    if (value !== ABSENT) return this.keepUnhashed(value);
    if (!field.expression) return ABSENT;
    return isDecoded ? this.runOn(shown.data) : this.evaluate(state);
  }

  /** Says where the field's path ends. */
  explainAbsence(): string | undefined {
    const { field, state } = this;
    const { segments } = field;
    const paths = field.isUnhashed && state?.live && heapPathsOf(state.live.machine);
    if (!paths || !segments) return state && field.explainAbsence(state.shown);
    const depth = segments.findIndex((_, at) => !this.placeAt(paths, segments.slice(0, at + 1)));
    if (depth < 0) return undefined;
    const segment = segments[depth];
    const parent = this.placeAt(paths, segments.slice(0, depth))?.read();
    const ambiguity =
      parent === paths.variables && segment.kind === "field" && paths.explainAmbiguity(segment.name);
    return (
      ambiguity || explainAbsence(segments, depth, new HeapCopier(state.live!.machine, paths).copy(parent))
    );
  }

  beforeRead(object: object, name: string | undefined): void {
    if (this.isUnguarded) return;
    const descriptor = name === undefined ? undefined : Reflect.getOwnPropertyDescriptor(object, name);
    if (descriptor) {
      const { value } = descriptor;
      if (!("value" in descriptor) || typeof value === "function" || isFunctionMark(value))
        this.require(Need.journal);
      return;
    }
    const kind = classKindOf(object);
    if (kind === "game" && (name === undefined || name in object)) this.require(Need.journal);
    const gap = leftOutOfCopies.get(object)?.find(({ key }) => name === undefined || key === name);
    if (kind === "placeholder" || gap) this.require(this.state?.live ? Need.journal : Need.live);
  }

  root(name: string): unknown {
    const paths = this.heapPaths(name);
    return name === LIVE_PATH ? this.state!.live!.machine.state : viewOf(paths.variables);
  }

  hidden(object: object, name: string): unknown {
    if (!mayHide(object, segmentOfKey(name))) return ABSENT;
    const place = this.heapPaths(name).places.find(object, segmentOfKey(name));
    return place ? viewOf(place.read()) : ABSENT;
  }

  private require(need: Need): void {
    if (need <= this.field.need && need <= this.state!.meets) return;
    this.field.need = Math.max(this.field.need, need) as Need;
    throw RETRY;
  }

  private heapPaths(what: string): HeapPaths {
    const { engine, field, state, record } = this;
    field.isUnhashed = true;
    if (!engine.canSimulate) throw needsCode(engine.replay, what);
    const { expression } = field;
    this.require(
      !field.isPath && (expression?.mayWrite || expression?.hasUnseenReads) ? Need.journal : Need.heap,
    );
    const paths = state?.live && heapPathsOf(state.live.machine);
    if (paths) return paths;
    throw noHeap(what, record.tick, engine.lastMachine?.instance.bundle !== undefined);
  }

  private placeAt(paths: HeapPaths, segments: readonly PathSegment[]): ReturnType<HeapPaths["resolve"]> {
    return paths.resolve(segments, () => this.state!.live!.data);
  }

  private readHeap(segments: readonly PathSegment[]): unknown {
    const paths = this.heapPaths(formatPath(segments));
    const place = this.placeAt(paths, segments);
    if (place) return place.read();
    // As in `$vars.queue.length`, which is not a place.
    const parent = this.field.expression ? undefined : this.placeAt(paths, segments.slice(0, -1));
    return parent ? readChild(parent.read(), segments.at(-1)!) : ABSENT;
  }

  private keepUnhashed(value: unknown): unknown {
    const { live, codec } = this.state!;
    const paths = live && isReference(value) && heapPathsOf(live.machine);
    if (!paths || (Symbol.iterator in value && "next" in value)) return this.keep(value, codec);
    return this.keep(new HeapCopier(live.machine, paths).copy(groupsOfViews.get(value) ?? value), undefined);
  }

  /** A live state reads the same whether or not a member is hashed, so it is compared with its snapshot, once. */
  private findIgnored({ live, shown }: TickState): void {
    const { field } = this;
    if (!live) return;
    const { machine } = live;
    if (machine.codec.gapKindCount === 0) return;
    const { segments, expression } = field;
    if (segments && field.readPath(shown) === ABSENT && !field.hasHadValue) return;
    const hashed = decodeInert(machine.capture(false).shown);
    const isNamed = ({ key = "" }): boolean =>
      expression!.memberNames.has(key) || expression!.freeNames.has(key);
    field.isUnhashed = segments
      ? leavesHashedState(hashed, segments)
      : [...objectsIn(hashed)].some((object) => unhashedMembersOf(object).some(isNamed));
    // A restore gives an ignored member whatever `load` makes of it.
    if (field.isUnhashed && machine.instance.bundle && this.engine.restoresAnyState) this.require(Need.heap);
  }

  private evaluate(state: TickState): unknown {
    const { field, engine } = this;
    const expression = field.expression!;
    const machine = state.live?.machine ?? engine.lastMachine;
    if (!machine) return this.runOnFields(decodeInert(state.encoded()));
    // The classes that a codec has met but was not given may have members of any name.
    const hasUnknownClasses = machine.codec.gapKindCount > 0;
    const mayRunGameCode =
      field.usesClasses(machine) || (hasUnknownClasses && (expression.mayWrite || expression.hasUnseenReads));
    if (!machine.instance.bundle && (mayRunGameCode || field.need === Need.journal)) {
      // A live simulation has no text to rewrite, so only its state can be protected.
      machine.instance.activate?.();
      return this.runOnFields(machine.codec.decode(state.encoded()), machine.codec);
    }
    if (!mayRunGameCode && field.need < Need.journal)
      return expression.mayWrite
        ? this.runOn(decodeInert(state.encoded()))
        : this.runOn(state.shown.data, state.codec);
    this.require(Need.journal);
    const heap = heapOf(machine.instance);
    if (!heap) throw noHeap("The result of the game's methods", this.record.tick, true);
    machine.instance.activate?.();
    this.isUnguarded = true;
    try {
      return journal.run(heap, () =>
        this.runOn(state.live ? state.live.data : machine.codec.decode(state.encoded()), machine.codec),
      );
    } finally {
      state.isSpoilt = !journal.isUndone;
    }
  }

  /** For a copy, whose instances have no code or only that of registered classes. */
  private runOnFields(copy: unknown, codec?: Codec): unknown {
    refuseMissingMembers(copy, [...this.field.expression!.memberNames]);
    this.isUnguarded = true;
    return this.runOn(copy, codec);
  }

  private runOn(data: unknown, codec?: Codec): unknown {
    const { field, record, state } = this;
    const { replay } = this.engine;
    const scope = new TickScope(
      record,
      record.tick >= replay.firstInputTick,
      { data, random: replay.header.imported ? undefined : state?.shown.random },
      codec,
    );
    const value = withPortableValues(replay.header, record.tick, () =>
      field.expression!.run(scope, state && this),
    );
    if (field.isPath && value === undefined) return ABSENT;
    return field.isUnhashed && isObject(value) && state?.live
      ? this.keepUnhashed(value)
      : this.keep(value, codec);
  }
}
