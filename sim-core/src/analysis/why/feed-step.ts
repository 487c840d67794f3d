// Decides what kind of step an event that fed a value becomes, and whether the trail goes on from it.
import { formatPath } from "../../state/index.ts";
import { isOfLoading, originOf, type TraceEvent } from "../trace/events.ts";
import { agree } from "../trace/memory.ts";
import type { Wanted } from "../trace/traced-run.ts";
import { isOldRead, isOrigin } from "./feeds.ts";
import { NOTES, type WhyStep } from "./steps.ts";
import type { TickSteps } from "./tick-steps.ts";

/** The trail has come to a variable or a private field, which only the run with a `Heap` can follow. */
export class HeapNeeded extends Error {}

/** With the event whose inputs fed it, or the place whose write is to be found. Undefined for what is not worth a step. */
export function stepOfFeed(
  feed: TraceEvent,
  path: string | undefined,
  depth: number,
  tick: TickSteps,
): { step: WhyStep; event?: TraceEvent; wanted?: Wanted } | undefined {
  const step = (kind: WhyStep["kind"], name: string, note?: string): WhyStep => ({
    ...tick.step(kind, feed, name, depth),
    note,
  });
  if (isOrigin(feed)) {
    const { kind, name } = feed.source!;
    if (kind === "wasm" || kind === "suspension") return { step: step("lost", `${name}()`, NOTES[kind]) };
    return kind === "random"
      ? { step: step("random", `random.${name}()`), event: feed }
      : { step: step("ambient", name) };
  }
  if (!isOldRead(feed)) {
    const kind = isOfLoading(feed)
      ? "constant"
      : feed.kind === "local" || feed.kind === "return"
        ? feed.kind
        : path
          ? "write"
          : "local";
    return { step: step(kind, path ?? tick.nameOf(feed)), event: feed };
  }
  if (isOfLoading(feed) || typeof feed.value === "function") return undefined;
  const named = tick.names.ofRead(feed);
  const name = named ? formatPath(named.segments) : tick.nameOf(feed);
  if (named && named.root !== "state" && named.root !== "hidden") return { step: step(named.root, name) };
  const definition = named?.root === "state" ? undefined : definitionOf(feed, tick);
  if (definition) {
    // One of sim-core's constants has no line, and only a read by the user's code gives it a name.
    if (!tick.trace.traced.frameOf(definition.site) && feed.site.kind !== "read") return undefined;
    const defined = {
      ...tick.step("constant", definition, tick.nameOf(feed.site.kind === "call" ? definition : feed), depth),
      ...tick.valueOf(feed),
    };
    return { step: defined, event: agree(definition.value, feed.value) ? definition : undefined };
  }
  if (named && !named.isContainer && tick.trace.tick > 0)
    return { step: step("write", name), wanted: { segments: named.segments, tick: tick.trace.tick - 1 } };
  // A property of a built-in, such as `Math.PI`.
  if (!named && feed.site.kind === "read" && feed.site.member?.object.sources.length === 0) return undefined;
  if (!named && !tick.hasHeap && tick.trace.tick > 0) throw new HeapNeeded();
  return { step: step("lost", name, NOTES.unnamed) };
}

/** Where the modules gave a place the value that was read, if it has kept that value for all that is known. */
function definitionOf(read: TraceEvent, { trace, hasHeap }: TickSteps): TraceEvent | undefined {
  const { memory } = trace.recording;
  const { site, key } = read;
  const isVariable = site.kind === "read" && site.variable !== undefined;
  // Without a heap the game is restored from keyframes, so it keeps nothing that matters in its modules' objects.
  if (trace.traced.isAssigned(key, isVariable) && (isVariable || hasHeap) && trace.tick > 0) return undefined;
  const definition = memory.definitionOf(read);
  if (
    definition &&
    (definition.kind !== "value" || definition.value !== read.object || key === "length" || !read.value)
  ) {
    if (definition.kind !== "result" || !(read.object instanceof Map || read.object instanceof Set))
      return originOf(definition).kind === "read" ? definition : originOf(definition);
  }
  return undefined;
}
