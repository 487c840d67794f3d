// Which events of a trace are worth a step. The user's own writes, variables and returns are. A library's are not, nor
// are reads, operators and built-ins: the trail goes through those to what fed them.
import { coreTypeOf } from "../../core-type.ts";
import { isReference } from "../../state/kinds.ts";
import { isOfLoading, type TraceEvent } from "../trace/events.ts";
import type { TickTrace } from "../trace/trace-tick.ts";

const MAX_PASSED_EVENTS = 200_000;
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
  if (kind === "write") return trace.traced.isInUserCode(site) && site.kind !== "enter";
  return (kind === "local" || kind === "return") && trace.traced.isInUserCode(site);
}

/**
 * In `units[input.target].hp`, the key on the way to the object fed the value as much as the last one did. Many reads
 * share a way, so what is in `walked` is left out, and the rest is added to it.
 */
function keysOnTheWayTo(read: TraceEvent, walked: Set<TraceEvent>): TraceEvent[] {
  const way = new Set(read.objectInputs.filter(({ value }) => isReference(value)));
  const keys = [...read.keyInputs];
  for (const event of way) {
    if (way.size > MAX_OBJECT_STEPS) break;
    if (walked.has(event)) continue;
    walked.add(event);
    // A loop or a callback gets each element, so no key chose this one.
    const isIterated = event.kind === "read" && (event.site.kind === "round" || event.site.kind === "call");
    if (event.kind === "write" || isOfLoading(event) || isIterated) continue;
    keys.push(...event.keyInputs);
    const links = event.kind === "read" || event.kind === "enter" ? event.objectInputs : event.inputs;
    for (const link of links) if (isReference(link.value) || link.kind === "enter") way.add(link);
  }
  return keys;
}

/** With `isCondition`, the left side of `a && b` feeds the result as the right side does. */
export function feedsOf(inputs: readonly TraceEvent[], trace: TickTrace, isCondition = false): Feeds {
  const feeds: Feeds = { events: [], choices: [], isComplete: true };
  const met = new Set<TraceEvent>();
  const walked = new Set<TraceEvent>();
  const pending = inputs.toReversed();
  for (let event; (event = pending.pop());) {
    if (met.has(event)) continue;
    met.add(event);
    if (met.size > MAX_PASSED_EVENTS) return { ...feeds, isComplete: false };
    const next =
      event.kind === "read"
        ? keysOnTheWayTo(event, walked)
        : event.kind === "result"
          ? [...event.keyInputs]
          : [];
    if (isStep(event, trace) || isOldRead(event) || isOrigin(event) || event.isUnlinked)
      feeds.events.push(event);
    else next.unshift(...event.inputs.slice(0, 10_000));
    const choice = event.site.kind === "value" && event.kind === "value" ? event.parent : undefined;
    if (choice?.site.kind === "branch") {
      if (isCondition && choice.site.test === "truth") next.unshift(choice);
      else if (choice.site.test === "truth" && trace.traced.isInUserCode(choice.site))
        feeds.choices.push(choice);
    }
    for (let index = next.length - 1; index >= 0; index--) pending.push(next[index]);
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
    if (each !== event && isCondition && trace.traced.isInUserCode(site)) conditions.add(each);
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
