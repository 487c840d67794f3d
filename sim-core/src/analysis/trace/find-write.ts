import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { Random } from "../../primitives/index.ts";
import { ABSENT, compilePath, type PathSegment } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { hasSavedClasses, readableData } from "../shown.ts";
import { drawsBetween } from "./draws.ts";
import { latest, type TraceEvent } from "./events.ts";
import { lastWriteIn } from "./last-write.ts";
import { needsHeap, type Place, placesAlong, rootOf } from "./places.ts";
import { type ProbeSpan, SampledWatch } from "./sampled-watch.ts";
import { traceTick, type TraceOptions } from "./trace-tick.ts";
import { type TracedCode, tracedCodeOf } from "./traced-code.ts";
import { type WatchedField, watchedValueOf, type WatchKind } from "./watched-field.ts";

type Field = Omit<WatchedField, "watchKind"> & { watchKind: WatchKind | "contents" };

const isOpaque = (machine: Machine): boolean =>
  Boolean(machine.simulation.inspect ?? machine.simulation.save) || hasSavedClasses(machine);

/** The places along a path as a machine stands; undefined where that would take a call of `inspect` or `save`. */
export function livePlacesAlong(
  segments: readonly PathSegment[],
  machine: Machine,
  traced: TracedCode,
): Place[] | undefined {
  const { inspect, save } = machine.simulation;
  const hidden: Place = { value: ABSENT };
  const [root, rest] = rootOf(segments, machine, () =>
    (inspect ?? save) ? hidden : { value: machine.state },
  );
  return root === hidden ? undefined : placesAlong(root, rest, machine, traced);
}

/** Undefined for a field whose object moved in the tick, since the move is not the write that is wanted. */
function placesBefore({ segments, move }: Field, machine: Machine, traced: TracedCode): Place[] | undefined {
  return move && move.depth < segments.length ? undefined : livePlacesAlong(segments, machine, traced);
}

async function findBySampling(
  reproduction: Reproduction,
  { segments, watchKind }: WatchedField,
  work: WorkOptions,
): Promise<TraceEvent | undefined> {
  const traced = tracedCodeOf(reproduction.code.bundle!);
  const read = compilePath(segments);
  let span: ProbeSpan = { after: 0, upTo: Infinity };
  for (;;) {
    let watch!: SampledWatch;
    const options: TraceOptions = {
      onBegin(_, machine) {
        watch = new SampledWatch(span, () => {
          const look = watchedValueOf(read(readableData(machine!)), watchKind);
          // Each call of `inspect` makes new objects, so only their contents can be compared.
          return isObject(look) ? `hash ${machine!.codec.hash(look)}` : look;
        });
      },
      // A library may be in no state to be looked at in mid-call, so only the user's own lines count.
      onEffect: (event) =>
        void (event.kind !== "local" && traced.isInUserCode(event.site) && watch.finished(event)),
    };
    const change = (await traceTick(reproduction, work, options)) && watch.lastChange();
    if (!change || change.event || change.upTo - change.after >= span.upTo - span.after) return change?.event;
    span = change;
  }
}

/** The calls that drew from `ctx.random` in the tick, in order. */
export async function findDraws(
  reproduction: Reproduction,
  work: WorkOptions,
): Promise<{ stack: StackFrame[]; drawCount: number | undefined }[] | undefined> {
  let draws: { event: TraceEvent; from: bigint; to: bigint }[] = [];
  let random: Random | undefined;
  let last: Random;
  const trace = await traceTick(reproduction, work, {
    onBegin(context) {
      [draws, random, last] = [[], context.random, context.random.clone()];
    },
    onEffect(event) {
      if (!random || (random.hi === last.hi && random.lo === last.lo)) return;
      draws.push({ event, from: last.getState(), to: random.getState() });
      last = random.clone();
    },
  });
  return (
    trace &&
    draws.map(({ event, from, to }) => ({
      stack: trace.traced.stackOf(event),
      drawCount: drawsBetween(from, to),
    }))
  );
}

/** The call stack of the tick's last write to any of these fields, all of which the tick changes. */
export async function findWrite(
  reproduction: Reproduction,
  fields: readonly Field[],
  work: WorkOptions,
): Promise<StackFrame[] | undefined> {
  const { bundle } = reproduction.code;
  if (!bundle || fields.length === 0) return undefined;
  const [first] = fields;
  if (first.segments[0]?.kind === "random") return (await findDraws(reproduction, work))?.at(-1)?.stack;

  const traced = tracedCodeOf(bundle);
  let before: (Place[] | undefined)[] = [];
  const trace = await traceTick(reproduction, work, {
    heap: fields.some(({ segments }) => needsHeap(segments)),
    onBegin: (_, machine) =>
      void (before = machine ? fields.map((field) => placesBefore(field, machine, traced)) : []),
  });
  if (!trace) return undefined;
  let write = latest(
    fields.map(({ segments, watchKind }, index) => lastWriteIn(trace, segments, watchKind, before[index])),
  );
  if (reproduction.tick === 0) {
    const { object, key, value } = trace.placesAlong(first.segments).at(-1)!;
    write ??= trace.recording.memory.definitionOf({ object, key, value });
  } else if (
    !write &&
    first.watchKind !== "contents" &&
    (isOpaque(trace.machine) || trace.recording.builtIns.lastWasmCall)
  )
    write = await findBySampling(reproduction, first as WatchedField, work);
  return write && traced.stackOf(write);
}
