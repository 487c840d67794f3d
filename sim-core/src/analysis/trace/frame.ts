// A frame is one running call of a function with probes. It turns each probe into events, by what the probe's site says.
import type { Member, Operand, PatternStep, Site, TracedFunction } from "../../instrument/probes/sites.ts";
import { ENTRY_SLOT } from "../../instrument/probes/sites.ts";
import { ABSENT } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import type { Call } from "./built-ins.ts";
import { Cursor, type Fed, fedBy, isList } from "./cursor.ts";
import { type EventKind, NO_EVENTS, type Position, type TraceEvent, UNSEEN, within } from "./events.ts";
import { agree, hasFields, isCells, isMap, isSet, MAX_ELEMENTS, peek, propertyKey, SIZE } from "./memory.ts";
import type { Recording } from "./recording.ts";

const LOGICAL_ASSIGNMENTS: readonly unknown[] = ["&&=", "||=", "??="];
const UNKNOWN: Fed = { value: UNSEEN, inputs: NO_EVENTS };

export class Frame {
  readonly recording: Recording;
  readonly fn: TracedFunction;
  caller: Frame | undefined;
  /** The call that entered it, which gets what it returns. */
  enteredBy: Call | undefined;
  isDone = false;
  /** The site of its latest probe. */
  site: Site;
  /** The call that it is making. */
  call: Call | undefined;
  /** The latest function that ran from here without a call, as a getter, a setter or a generator does. */
  implicit: { entry: TraceEvent; returned?: TraceEvent } | undefined;
  /** The latest member that it was about to write. */
  target: Site<"target"> | undefined;
  /** By position; `otherwise` stands for those that are not known. */
  args: readonly Fed[] = [];
  otherwise: Fed = { value: undefined, inputs: NO_EVENTS };
  readonly events: (TraceEvent | undefined)[];
  readonly values: unknown[];

  constructor(recording: Recording, fn: TracedFunction) {
    this.recording = recording;
    this.fn = fn;
    this.site = fn.entry;
    this.events = new Array<TraceEvent | undefined>(fn.slotCount);
    this.values = new Array<unknown>(fn.slotCount);
  }

  /** What the probes call. */
  at(siteId: number, value?: unknown, more?: unknown): void {
    this.recording.probe(this, siteId, value, more);
  }

  inputsOf(slots: readonly number[]): readonly TraceEvent[] {
    const { events } = this;
    if (slots.length === 0) return NO_EVENTS;
    // A list that grows by `push` gets room for 17, and there is one list for each event.
    const inputs = slots.length === 1 ? [events[slots[0]]] : slots.map((slot) => events[slot]);
    return (inputs.includes(undefined) ? inputs.filter(Boolean) : inputs) as TraceEvent[];
  }

  valueOf({ slot, literal }: Operand): unknown {
    return literal ? literal.value : slot === undefined ? UNSEEN : this.values[slot];
  }

  fed(operand: Operand): Fed {
    return { value: this.valueOf(operand), inputs: this.inputsOf(operand.sources) };
  }

  positionOf(site: Site): Position {
    return { site, parent: this.events[site.parentSlot] ?? this.events[ENTRY_SLOT] };
  }

  add(kind: EventKind, site: Site, value: unknown, inputs = this.inputsOf(site.sources)): TraceEvent {
    const parent = this.events[site.parentSlot] ?? this.events[ENTRY_SLOT];
    return this.keep(this.recording.log.add(kind, site, parent, value, inputs));
  }

  handle(site: Site, value: unknown, more: unknown): void {
    switch (site.kind) {
      case "operand":
        this.values[site.slot] = value;
        return;
      case "read":
        return site.member
          ? this.readMember(site, site.member, value)
          : void this.keep(
              this.memory.read(this.positionOf(site), more as object, site.variable!.offset, value),
            );
      case "target":
        return this.beforeWrite(site, more);
      case "write":
        return this.write(site, value, more);
      case "branch":
        return this.branch(site, value);
      case "value":
        if (site.isPower) this.add("result", site, value).source = { kind: "power", name: "**" };
        else this.add("value", site, value);
        return;
      case "loop":
        return this.beginLoop(site, value);
      case "round":
        return this.round(site);
      case "call":
        return this.recording.calls.begin(this, site);
      case "result":
        return this.recording.calls.end(this, site, value);
      case "return":
        return this.recording.calls.leave(this, this.add("return", site, value), site.how === "throw");
      case "exit":
        if (!this.isDone) this.recording.calls.leave(this, this.add("return", site, undefined), false);
        return;
      case "default":
        this.recording.calls.defaults.set(this.fn, this.add("value", site, value));
        this.isDone = true;
        return;
      case "literal":
        return this.literal(site, value as object);
    }
  }

  private get memory(): Recording["memory"] {
    return this.recording.memory;
  }

  private keep(event: TraceEvent): TraceEvent {
    const { slot, guardSlots } = event.site;
    for (const guardSlot of guardSlots) {
      const guard = this.events[guardSlot];
      // One from an earlier round of a loop is stale.
      if (guard && guard.index > (event.guard ?? event.parent!).index) event.guard = guard;
    }
    this.events[slot] = event;
    this.values[slot] = event.value;
    return event;
  }

  private locate(event: TraceEvent, { object, key }: Member): TraceEvent {
    const objectInputs = this.inputsOf(object.sources);
    event.keyInputs = this.inputsOf(key.sources);
    event.objectInputs =
      event.objectInputs.length > 0 ? [...event.objectInputs, ...objectInputs] : objectInputs;
    return this.keep(event);
  }

  /** The getter or setter that has just run for this site, if any. */
  private takeImplicit(site: Site): Frame["implicit"] {
    const { implicit } = this;
    this.implicit = undefined;
    if (implicit) implicit.entry.previous = site;
    return implicit;
  }

  private readMember(site: Site<"read" | "target">, member: Member, value: unknown): void {
    const object = this.valueOf(member.object);
    const returned = site.kind === "read" ? this.takeImplicit(site)?.returned : undefined;
    if (returned && Object.is(returned.value, value)) return void this.add("value", site, value, [returned]);
    if (!hasFields(object) && typeof object !== "function")
      return void this.add(
        "value",
        site,
        value,
        this.inputsOf([...member.object.sources, ...member.key.sources]),
      );
    const key = propertyKey(this.valueOf(member.key));
    const placeKey = key === "size" && (isMap(object) || isSet(object)) ? SIZE : key;
    const held = site.kind === "read" && site.isTest ? peek(object, key) : value;
    this.locate(this.memory.read(this.positionOf(site), object, placeKey, held), member);
  }

  private beforeWrite(site: Site<"target">, privateValue: unknown): void {
    const { member } = site;
    const key = propertyKey(this.valueOf(member.key));
    const isPrivate = member.key.literal && typeof key === "string" && key[0] === "#";
    const old = isPrivate ? privateValue : peek(this.valueOf(member.object), key);
    this.implicit = undefined;
    this.target = site;
    if (site.isRead) this.readMember(site, member, old);
    this.values[site.slot] = old;
  }

  private write(site: Site<"write">, given: unknown, scope: unknown): void {
    const { variable, target, pattern, operator } = site;
    let inputs = this.inputsOf(site.sources);
    if (pattern) {
      const found = this.takeApart(site, pattern, target ? UNSEEN : given);
      // A default stands in for `undefined`.
      if (found.value !== undefined && found.value !== ABSENT) inputs = found.inputs;
      else {
        const byDefault = site.initializer && this.recording.calls.defaults.get(site.initializer);
        inputs = [...found.inputs, ...inputs, ...(byDefault ? [byDefault] : [])];
      }
    }
    if (target) return this.writeMember(site, target, given, inputs);
    const { slot, offset } = variable!;
    const old =
      slot === undefined
        ? operator === undefined || operator === "="
          ? UNSEEN
          : inputs[0].value
        : this.values[slot];
    if (LOGICAL_ASSIGNMENTS.includes(operator) && Object.is(old, given))
      return void this.add("value", site, given, inputs.slice(0, 1));
    if (slot === undefined)
      return void this.keep(
        this.memory.write(this.positionOf(site), scope as object, offset, given, old, inputs),
      );
    this.events[slot] = this.add("local", site, given, inputs);
    this.values[slot] = given;
  }

  private writeMember(
    site: Site<"write">,
    target: Site<"target">,
    given: unknown,
    inputs: readonly TraceEvent[],
  ): void {
    const { member } = target;
    const { operator } = site;
    const object = this.valueOf(member.object);
    const key = propertyKey(this.valueOf(member.key));
    const old = operator === "field" ? ABSENT : this.values[target.slot];
    const isAccessor = old === UNSEEN && this.takeImplicit(site) !== undefined;
    const isSkipped = LOGICAL_ASSIGNMENTS.includes(operator) && Object.is(old, given);
    if (!isReference(object) || isAccessor || isSkipped)
      return void this.add("value", site, given, isSkipped ? inputs.slice(0, 1) : inputs);
    let value = given;
    if (operator === "delete") value = ABSENT;
    else if (site.pattern || isCells(object)) value = peek(object, key);
    else if (operator === "++" || operator === "--")
      value =
        typeof given === "bigint"
          ? given + (operator === "++" ? 1n : -1n)
          : Number(given) + (operator === "++" ? 1 : -1);
    this.locate(this.memory.write(this.positionOf(site), object, key, value, old, inputs), member);
    if (operator === "field") this.isDone = true;
  }

  /** Follows a pattern's steps to the value that one of its targets got. */
  private takeApart(
    site: Site,
    { subject, steps }: NonNullable<Site<"write">["pattern"]>,
    bound: unknown,
  ): Fed {
    const at = this.positionOf(site);
    let found: Fed;
    if (subject === "thrown")
      found =
        this.recording.calls.lastThrow?.value === bound ? fedBy(this.recording.calls.lastThrow!) : UNKNOWN;
    else if ("argument" in subject) found = this.args[subject.argument] ?? this.otherwise;
    else if ("restFrom" in subject) {
      const items = this.args.slice(subject.restFrom);
      const value = steps.length === 0 ? bound : items.map((item) => item.value);
      const event = this.recording.log.add("value", site, at.parent, value, this.otherwise.inputs);
      this.recording.builtIns.copies.collect(event, items);
      found = fedBy(event);
    } else found = this.fed(subject);
    steps.forEach(
      (step, depth) => (found = this.takeStep(at, found, step, depth === steps.length - 1 ? bound : UNSEEN)),
    );
    // The pair that a cursor made stands for the engine's.
    if (
      steps.length === 0 &&
      Array.isArray(bound) &&
      Array.isArray(found.value) &&
      bound !== found.value &&
      !this.memory.find(bound)
    )
      this.memory.alias(bound, found.value);
    return found;
  }

  private takeStep(at: Position, from: Fed, step: PatternStep, bound: unknown): Fed {
    const { memory } = this;
    const { value: object } = from;
    const isByPosition = typeof step === "object" && !("sources" in step);
    if (!isReference(object) || (isByPosition && !isList(object)))
      return { value: bound, inputs: from.inputs };
    if (step === "rest" || "restFrom" in step) {
      const event = this.recording.log.add("value", at.site, at.parent, bound, NO_EVENTS);
      if (!isObject(bound)) return fedBy(event);
      const offset = step === "rest" ? 0 : step.restFrom;
      const shadow = this.recording.builtIns.copies.made(event, object);
      for (const read of memory.readAll(at, object)) {
        const key = step === "rest" ? read.key : (read.key as number) - offset;
        if (agree(peek(bound, key), read.value)) shadow.put(key, read);
      }
      return fedBy(event);
    }
    const key = "position" in step ? step.position : propertyKey(this.valueOf(step));
    const held = peek(object, key);
    const returned = held === UNSEEN ? this.takeImplicit(at.site)?.returned : undefined;
    if (returned) return fedBy(returned);
    // A swap may have overwritten the place by now, and a default is not what the place holds.
    const read = memory.read(at, object, key, held === UNSEEN ? bound : held);
    read.objectInputs = [...read.objectInputs, ...from.inputs];
    if ("sources" in step) read.keyInputs = this.inputsOf(step.sources);
    return fedBy(read);
  }

  private countRound(site: Site, event: () => TraceEvent): TraceEvent {
    const last = this.events[site.slot];
    const added = event();
    if (last && last.parent === added.parent) added.round = last.round + 1;
    return added;
  }

  private branch(site: Site<"branch">, value: unknown): void {
    const event = site.isLoop
      ? this.countRound(site, () => this.add("branch", site, value))
      : this.add("branch", site, value);
    if (site.resultSlot === undefined) return;
    this.events[site.resultSlot] = event;
    this.values[site.resultSlot] = site.test === "nullish" ? (value ?? undefined) : value;
  }

  private beginLoop(site: Site<"loop">, value: unknown): void {
    const event = this.add("value", site, value);
    const subject = { value, inputs: event.inputs };
    const { memory, builtIns } = this.recording;
    const cursor =
      site.overKeys && isObject(value)
        ? new Cursor(memory, value, "keys", subject.inputs)
        : builtIns.iterations.cursorOf(subject);
    // How many rounds there are depends on this, where nothing else in the trace would show it.
    if (cursor)
      event.objectInputs = [this.recording.readCount(within(event), cursor.container, subject.inputs)];
    this.values[site.slot] = cursor;
  }

  private round(site: Site<"round">): void {
    const cursor = this.values[site.loop.slot];
    const event = this.countRound(site, () => this.add("branch", site, UNSEEN));
    const yielded = this.takeImplicit(site)?.returned;
    const loop = this.events[site.loop.slot];
    const item = cursor instanceof Cursor ? cursor.next(within(event)) : yielded && fedBy(yielded);
    event.value = this.values[site.slot] = item ? item.value : UNSEEN;
    event.inputs = item?.inputs ?? (loop ? [loop] : NO_EVENTS);
    event.objectInputs = loop ? [loop] : NO_EVENTS;
  }

  private literal(site: Site<"literal">, made: object): void {
    const { memory, recording } = this;
    const { copies, iterations } = recording.builtIns;
    const event = this.add("value", site, made);
    const isArray = Array.isArray(made);
    const spread = site.parts.find((part) => part.isSpread)?.subject;
    const shadow = copies.made(event, spread && this.valueOf(spread));
    if (site.parts.length === 0 && isArray && made.length > 0) shadow.whole = event;
    if (site.parts.length === 0 && !isArray && Object.keys(made).length > 0) shadow.whole = event;
    let index = 0;
    for (const part of site.parts) {
      const at = { site: part, parent: event.parent };
      recording.hasRun[part.id] = 1;
      if (!part.isSpread) {
        const key = part.key ? propertyKey(this.valueOf(part.key)) : index++;
        const write = memory.write(at, made, key, peek(made, key), ABSENT, this.inputsOf(part.sources));
        write.guard = event.guard;
        if (part.key) write.keyInputs = this.inputsOf(part.key.sources);
        continue;
      }
      const subject = this.fed(part.subject!);
      if (!isArray) {
        if (!isObject(subject.value)) continue;
        for (const read of memory.readAll(at, subject.value)) {
          read.objectInputs = subject.inputs;
          shadow.put(read.key, read);
        }
        continue;
      }
      const items = iterations.spread(at, subject, MAX_ELEMENTS);
      if (!items) {
        // The positions of all later elements are unknown.
        event.inputs = this.inputsOf(site.parts.flatMap(({ sources }) => sources));
        shadow.whole = event;
        break;
      }
      for (const item of items) copies.carry(event, index++, item);
    }
    shadow.changed = shadow.reshaped = event;
  }
}
