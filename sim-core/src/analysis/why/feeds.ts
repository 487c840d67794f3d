// Which events of a trace are worth a step. The user's own writes, variables and returns are. A library's are not, nor
// are reads, operators and built-ins: the trail goes through those to what fed them.
import { coreTypeOf } from "../../core-type.ts";
import { isReference } from "../../state/kinds.ts";
import { isOfLoading, type TraceEvent } from "../trace/events.ts";
import type { TickTrace } from "../trace/trace-tick.ts";

const MAX_PASSED_EVENTS = 200_000;
const MAX_INPUTS = 10_000;
const MAX_OBJECT_STEPS = 40;
const MAX_BRANCHES = 8;

export interface Feeds {
  /** Steps in this tick, reads from before it, and the results of draws, ambient reads and WebAssembly. */
  events: TraceEvent[];
  /** The branches of `?:`, `&&` and the like that picked one of them. */
  choices: TraceEvent[];
  /** False where the tick is too long for all of them to be known. */
  isComplete: boolean;
}

export const isOldRead = ({ kind, inputs, isUnlinked }: TraceEvent): boolean =>
  kind === "read" && inputs.length === 0 && !isUnlinked;

export const isOrigin = ({ kind, source }: TraceEvent): boolean =>
  kind === "result" && source !== undefined && source.kind !== "math" && source.kind !== "power";

/** A trail ends at a draw, and does not go on to the generator's state. */
export const inputsOf = ({ inputs }: TraceEvent): TraceEvent[] =>
  inputs.filter(
    ({ kind, parent, object }) =>
      kind !== "read" || parent?.source?.kind !== "random" || coreTypeOf(object!) !== "Random",
  );

function isStep(event: TraceEvent, trace: TickTrace): boolean {
  const { kind, site } = event;
  if (event.index >= trace.endIndex || (site.kind === "write" && site.isCounter)) return false;
  if (kind === "write") return trace.isInUserCode(site) && site.kind !== "enter";
  return (kind === "local" || kind === "return") && trace.isInUserCode(site);
}

let walkCount = 0;

/**
 * In `units[input.target].hp`, the key on the way to the object fed the value as much as the last one did. Many reads
 * share a way, so each event on it counts only once in a walk.
 */
function keysOnTheWayTo(read: TraceEvent, walk: number): readonly TraceEvent[] {
  const way = read.objectInputs.filter(({ value }) => isReference(value));
  let keys = read.keyInputs;
  for (const event of way) {
    if (way.length > MAX_OBJECT_STEPS) break;
    if (event.metOnWay === walk) continue;
    event.metOnWay = walk;
    // A loop or a callback gets each element, so no key chose this one.
    const isIterated = event.kind === "read" && (event.site.kind === "round" || event.site.kind === "call");
    if (event.kind === "write" || isOfLoading(event) || isIterated) continue;
    if (event.keyInputs.length > 0) keys = keys.concat(event.keyInputs);
    const links = event.kind === "read" || event.kind === "enter" ? event.objectInputs : event.inputs;
    for (const link of links) {
      const leadsOn = isReference(link.value) || link.kind === "enter";
      if (leadsOn && way.length <= MAX_OBJECT_STEPS && !way.includes(link)) way.push(link);
    }
  }
  return keys;
}

/** With `isCondition`, the left side of `a && b` feeds the result as the right side does. */
export function feedsOf(inputs: readonly TraceEvent[], trace: TickTrace, isCondition = false): Feeds {
  const feeds: Feeds = { events: [], choices: [], isComplete: true };
  const walk = ++walkCount;
  const pending = inputs.toReversed();
  // What is queued last is visited first.
  const queue = (events: readonly TraceEvent[], limit = Infinity): void => {
    for (let index = Math.min(events.length, limit) - 1; index >= 0; index--) pending.push(events[index]);
  };
  let metCount = 0;
  for (let event; (event = pending.pop());) {
    if (event.metInWalk === walk) continue;
    event.metInWalk = walk;
    if (++metCount > MAX_PASSED_EVENTS) return { ...feeds, isComplete: false };
    if (event.kind === "read") queue(keysOnTheWayTo(event, walk));
    else if (event.kind === "result") queue(event.keyInputs);
    if (isStep(event, trace) || isOldRead(event) || isOrigin(event) || event.isUnlinked)
      feeds.events.push(event);
    else queue(event.inputs, MAX_INPUTS);
    const choice = event.site.kind === "value" && event.kind === "value" ? event.parent : undefined;
    if (choice?.site.kind !== "branch" || choice.site.test !== "truth") continue;
    if (isCondition) pending.push(choice);
    else if (trace.isInUserCode(choice.site)) feeds.choices.push(choice);
  }
  return feeds;
}

/** The conditions in the user's code under which an event happened, innermost first. Those of loops are left out. */
export function conditionsOf(event: TraceEvent, trace: TickTrace): TraceEvent[] {
  const conditions = new Set<TraceEvent>();
  for (
    let each: TraceEvent | undefined = event;
    each && conditions.size < MAX_BRANCHES;
    each = each.guard ?? each.parent
  ) {
    const { site } = each;
    const isCondition =
      site.kind === "branch" && each.kind === "branch" && !site.isLoop && site.test !== "nullish";
    if (each !== event && isCondition && trace.isInUserCode(site)) conditions.add(each);
  }
  return [...conditions];
}

/** For a write that left its place as it was: the read of that place which it was worked out from, if any. */
export function ownReadOf(write: TraceEvent, isOwn: (read: TraceEvent) => boolean): TraceEvent | undefined {
  const met = new Set(write.inputs);
  for (const event of met) {
    if (event.kind === "read" && Object.is(event.value, write.value) && isOwn(event)) return event;
    if (met.size < 500) for (const input of event.inputs) met.add(input);
  }
  return undefined;
}
