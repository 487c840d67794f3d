import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { ABSENT, compilePath } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { objectsIn } from "../live-objects.ts";
import { hasSavedClasses, readableData } from "../shown.ts";
import { watchedValueOf, type WatchedField } from "./watched-field.ts";
import { DrawLog, drawsBetween } from "./draws.ts";
import { FieldWatch } from "./field-watch.ts";
import { type ProbeSpan, SampledWatch } from "./sampled-watch.ts";
import type { Activation, TraceObserver } from "./site.ts";
import { traceTick } from "./trace-tick.ts";
import { tracedCodeOf } from "./traced-code.ts";

/** Watches several fields, and numbers the activations so that the latest write can be told. */
class FieldWatches implements TraceObserver {
  readonly watches: FieldWatch[];
  readonly order = new Map<Activation, number>();

  constructor(fields: readonly WatchedField[], root: unknown) {
    const oldObjects = objectsIn(root);
    this.watches = fields.map((field) => new FieldWatch(field, root, oldObjects));
  }

  touching(object: object): void {
    for (const watch of this.watches) watch.touching(object);
  }

  finished(activation: Activation, value: unknown): void {
    if (this.watches.length > 1) this.order.set(activation, this.order.size);
    for (const watch of this.watches) watch.finished(activation, value);
  }
}

function shownWatchedValue(machine: Machine, { segments, watchKind }: WatchedField): unknown {
  const look = watchedValueOf(compilePath(segments)(readableData(machine)), watchKind);
  // Each call of `inspect` makes new objects, so only their contents can be compared.
  return isObject(look) ? `hash ${machine.codec.hash(look)}` : look;
}

const isOpaque = (machine: Machine): boolean =>
  Boolean(machine.simulation.inspect ?? machine.simulation.save) || hasSavedClasses(machine);

/** Whether the path leads to the same value in the live state as in what is shown of it. */
function isAlsoLive(machine: Machine, field: WatchedField): boolean {
  const live = compilePath(field.segments)(machine.state);
  return (
    live !== ABSENT && Object.is(watchedValueOf(live, field.watchKind), shownWatchedValue(machine, field))
  );
}

async function findBySampling(
  reproduction: Reproduction,
  field: WatchedField,
  work: WorkOptions,
): Promise<StackFrame[] | undefined> {
  const code = tracedCodeOf(reproduction.code.bundle!, "variables");
  let span: ProbeSpan = { after: 0, upTo: Infinity };
  for (;;) {
    // A library may be in no state to be looked at in mid-call, so only the user's own lines are probes.
    const watch = (machine: Machine | undefined): SampledWatch =>
      new SampledWatch(
        span,
        () => shownWatchedValue(machine!, field),
        (site) => code.isInUserCode(site),
      );
    const change = (await traceTick(reproduction, code, watch, work))?.observer.lastChange();
    if (change?.activation) return code.stackOf({ activation: change.activation });
    if (!change || change.upTo - change.after >= span.upTo - span.after) return undefined;
    span = change;
  }
}

/** The calls that drew from `ctx.random` in the tick, in order. */
export async function findDraws(
  reproduction: Reproduction,
  work: WorkOptions,
): Promise<{ stack: StackFrame[]; drawCount: number | undefined }[] | undefined> {
  const { bundle } = reproduction.code;
  if (!bundle) return undefined;
  const code = tracedCodeOf(bundle, "fields");
  const { seed } = reproduction.script.header;
  const traced = await traceTick(reproduction, code, (machine) => new DrawLog(machine?.random, seed), work);
  if (!traced || (traced.observer.random ?? traced.machine.random) !== traced.machine.random)
    return undefined;
  return traced.observer.calls.map(({ activation, from, to }) => ({
    stack: code.stackOf({ activation }),
    drawCount: drawsBetween(from, to),
  }));
}

/** The call stack of the tick's last write to any of these fields, all of which the tick changes. */
export async function findWrite(
  reproduction: Reproduction,
  fields: readonly WatchedField[],
  work: WorkOptions,
): Promise<StackFrame[] | undefined> {
  const { bundle } = reproduction.code;
  if (!bundle || fields.length === 0) return undefined;
  if (fields[0].segments[0]?.kind === "random") return (await findDraws(reproduction, work))?.at(-1)?.stack;

  const code = tracedCodeOf(bundle, "fields");
  const traced = await traceTick(
    reproduction,
    code,
    (machine) => new FieldWatches(fields, machine?.state),
    work,
  );
  if (!traced) return undefined;
  const { machine, observer } = traced;
  const places = observer.watches
    .filter((_, index) => !isOpaque(machine) || isAlsoLive(machine, fields[index]))
    .flatMap((watch) => watch.writeIn(machine.state) ?? [])
    .sort((a, b) => (observer.order.get(b.activation) ?? 0) - (observer.order.get(a.activation) ?? 0));
  if (places.length > 0) return code.stackOf(places[0]);
  return isOpaque(machine) && reproduction.tick > 0
    ? findBySampling(reproduction, fields[0], work)
    : undefined;
}
