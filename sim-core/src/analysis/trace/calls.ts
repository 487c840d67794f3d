// Links calls to the functions that they enter. A function cannot tell who called it, so the caller's frame notes its
// call just before it is made. A function that is entered while that call is to a built-in is a callback, and one that
// is entered with no call noted is a getter, a setter or the like.
import { ENTRY_SLOT, type Site, type TracedFunction } from "../../instrument/probes/sites.ts";
import { isObject } from "../../state/kinds.ts";
import { type Call, natureOf } from "./built-ins.ts";
import type { Fed } from "./cursor.ts";
import { NO_EVENTS, type TraceEvent, UNSEEN, within } from "./events.ts";
import { Frame } from "./frame.ts";
import { MAX_ELEMENTS, peek, propertyKey } from "./memory.ts";
import type { Recording } from "./recording.ts";

const NOTHING: Fed = { value: undefined, inputs: NO_EVENTS };

export class Calls {
  /** The frame whose code ran last. */
  current: Frame | undefined;
  lastThrow: TraceEvent | undefined;
  /** The arguments of a function that is entered from outside the bundle. */
  hookArguments: readonly unknown[] | undefined;
  /** What the latest such function returned. */
  hookResult: TraceEvent | undefined;
  /** What each parameter's default gave last. */
  readonly defaults = new Map<TracedFunction, TraceEvent>();
  private readonly recording: Recording;

  constructor(recording: Recording) {
    this.recording = recording;
  }

  get running(): Frame | undefined {
    while (this.current?.isDone) this.current = this.current.caller;
    return this.current;
  }

  begin(frame: Frame, site: Site<"call">): void {
    const { builtIns } = this.recording;
    const event = frame.add("call", site, UNSEEN);
    const { member } = site;
    let receiver = member ? frame.fed(member.object) : NOTHING;
    const key = member && propertyKey(frame.valueOf(member.key));
    const isPrivate = typeof key === "string" && key[0] === "#";
    const callee = member
      ? { ...receiver, value: isPrivate ? UNSEEN : peek(receiver.value, key) }
      : site.callee && frame.fed(site.callee);
    let fn = callee ? callee.value : UNSEEN;
    let args: Fed[] = [];
    for (const operand of site.args) {
      const given = frame.fed(operand);
      const items = operand.isSpread
        ? builtIns.iterations.spread(within(event), given, MAX_ELEMENTS)
        : undefined;
      if (items) args = args.concat(items);
      else args.push(operand.isSpread ? { ...given, value: UNSEEN } : given);
    }
    let name = typeof key === "string" ? key : (site.name ?? "");
    if (fn === Function.prototype.call || fn === Function.prototype.apply) {
      const list = fn === Function.prototype.apply ? (args.at(1) ?? NOTHING) : undefined;
      [fn, receiver] = [receiver.value, args.at(0) ?? NOTHING];
      args = list
        ? isObject(list.value)
          ? this.recording.memory
              .readAll(within(event), list.value)
              .map((read) => ({ value: read.value, inputs: [read] }))
          : []
        : args.slice(1);
      name = String(peek(fn, "name"));
    }
    event.value = fn;
    event.objectInputs = callee?.inputs ?? NO_EVENTS;
    if (member) event.keyInputs = frame.inputsOf(member.key.sources);
    const call: Call = {
      event,
      receiver,
      callee: fn,
      name,
      args,
      isNew: site.isNew,
      hasProbes: natureOf(fn) === "probed",
      returns: [],
      entryCount: 0,
      effect: undefined,
    };
    frame.implicit = undefined;
    if (!call.hasProbes) call.effect = builtIns.begin(call);
    frame.call = call;
  }

  end(frame: Frame, site: Site<"result">, value: unknown): void {
    const { call } = frame;
    frame.call = undefined;
    const result = frame.add("result", site, value);
    // `f?.(x)` made no call.
    if (call?.event.site !== site.call) return;
    result.source = call.event.source;
    result.previous = call.event;
    if (call.effect) return call.effect.end?.(result);
    const returned = call.returns.at(-1);
    if (call.entryCount === 0) result.inputs = call.args.flatMap(({ inputs }) => inputs);
    else if (returned && !(call.isNew && returned.value !== value)) result.inputs = [returned];
    if (call.isNew && isObject(value)) this.recording.memory.shadow(value).birth ??= result;
  }

  enter(fn: TracedFunction, self: unknown, args: unknown, frame = new Frame(this.recording, fn)): Frame {
    const caller = this.running;
    const call = caller?.call;
    const parent = call?.event ?? caller?.positionOf(caller.site).parent;
    const entry = this.recording.log.add("enter", fn.entry, parent, self);
    frame.caller = caller;
    frame.enteredBy = fn.kind === "initializer" ? undefined : call;
    frame.isDone = false;
    frame.events[ENTRY_SLOT] = entry;
    frame.values[ENTRY_SLOT] = self;
    if (call) this.passArguments(frame, call, entry);
    else if (caller) {
      entry.previous = caller.site;
      caller.implicit = { entry };
      const write = caller.target?.write;
      frame.otherwise = { value: UNSEEN, inputs: write ? caller.inputsOf(write.sources) : NO_EVENTS };
    } else frame.args = this.hookArguments?.map((value) => ({ value, inputs: NO_EVENTS })) ?? [];
    if (!caller && !this.hookArguments) frame.otherwise = { value: UNSEEN, inputs: NO_EVENTS };
    if (isObject(args)) {
      const { memory } = this.recording;
      frame.args.forEach(({ inputs }, index) =>
        memory.write(within(entry), args, index, peek(args, index), UNSEEN, inputs),
      );
      memory.shadow(args).whole = entry;
    }
    return (this.current = frame);
  }

  leave(frame: Frame, event: TraceEvent, throws: boolean): void {
    if (throws) return void (this.lastThrow = event);
    const { enteredBy, caller } = frame;
    frame.isDone = true;
    // A reduction over a long list needs only the latest.
    if (enteredBy && enteredBy.returns.length > MAX_ELEMENTS) enteredBy.returns.pop();
    if (enteredBy) enteredBy.returns.push(event);
    else if (caller?.implicit) caller.implicit.returned = event;
    else if (!caller) this.hookResult = event;
  }

  private passArguments(frame: Frame, call: Call, entry: TraceEvent): void {
    entry.round = call.entryCount;
    if (frame.fn.kind === "initializer") return;
    // A bound function is a built-in that passes its arguments on.
    const isDirect = call.hasProbes || String(peek(call.callee, "name")).startsWith("bound ");
    const args = isDirect ? call.args : call.effect?.callback?.();
    if (isDirect) entry.objectInputs = call.receiver.inputs;
    if (args) frame.args = args;
    // The elements that a comparator gets are told by their values.
    else if (!Array.isArray(call.receiver.value))
      frame.otherwise = {
        value: UNSEEN,
        inputs: [call.receiver, ...call.args].flatMap(({ inputs }) => inputs),
      };
    else frame.otherwise = { value: UNSEEN, inputs: NO_EVENTS };
    call.entryCount++;
  }
}
