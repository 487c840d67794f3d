// Questions about one tick. Each gives undefined where the traced tick does not come out as the reproduction's did.
import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import { parsePath } from "../../state/index.ts";
import { objectsIn } from "../live-objects.ts";
import { originOf, type TraceEvent } from "./events.ts";
import { livePlacesAlong } from "./find-write.ts";
import { agree } from "./memory.ts";
import { contextRootOf, needsHeap, type Place, placesAlong } from "./places.ts";
import { traceTick } from "./trace-tick.ts";
import { tracedCodeOf } from "./traced-code.ts";

const MAX_READING_SITES = 200;
/** A longer expression is likely to hold functions, whose lines need not have run. */
const MAX_EXPRESSION_LINES = 6;

export interface Read {
  path: string;
  stack: StackFrame[];
  value: unknown;
}

/**
 * In order, each line that read the value which one of these paths, or something under it, had before the tick. A path
 * may also be one such as `input.bid` or `config.volume`.
 */
export async function findReads(
  reproduction: Reproduction,
  paths: readonly string[],
  work: WorkOptions,
): Promise<Read[] | undefined> {
  const { bundle } = reproduction.code;
  if (!bundle) return undefined;
  const traced = tracedCodeOf(bundle);
  let wanted: { path: string; place: Place; inside: Set<object>; sites: Set<unknown> }[] = [];
  let found: { path: string; event: TraceEvent }[] = [];
  const trace = await traceTick(reproduction, work, {
    heap: paths.some((path) => needsHeap(parsePath(path))),
    onBegin(context, machine) {
      found = [];
      wanted = paths.flatMap((path) => {
        const segments = parsePath(path);
        const root = contextRootOf(segments, context, machine?.state);
        const places = root
          ? placesAlong(root, segments, machine, traced)
          : machine &&
            (livePlacesAlong(segments, machine, traced) ??
              placesAlong({ value: machine.state }, segments, machine, traced));
        const place = places?.at(-1);
        return place ? { path, place, inside: objectsIn(place.value), sites: new Set() } : [];
      });
    },
    onRead(event) {
      const origin = originOf(event);
      if (origin.kind !== "read") return;
      for (const { path, place, inside, sites } of wanted) {
        // A variable has no scope until a trace has met it.
        const isVariable =
          !place.object &&
          origin.site.kind === "read" &&
          origin.site.variable &&
          agree(origin.value, place.value);
        const isIt =
          inside.has(origin.object!) ||
          ((origin.object === place.object || isVariable) && origin.key === place.key);
        if (!isIt || sites.has(event.site) || sites.size >= MAX_READING_SITES) continue;
        sites.add(event.site);
        found.push({ path, event });
      }
    },
  });
  return (
    trace && found.map(({ path, event }) => ({ path, stack: traced.stackOf(event), value: event.value }))
  );
}

/** By file: the lines that ran in the tick, and those at which the modules defined the values that it read. */
export async function findLinesRun(
  reproduction: Reproduction,
  work: WorkOptions,
): Promise<Map<string, Set<number>> | undefined> {
  const { bundle } = reproduction.code;
  if (!bundle) return undefined;
  const { tracer } = tracedCodeOf(bundle);
  const definitions = new Set<TraceEvent>();
  const trace = await traceTick(reproduction, work, {
    onRead(event) {
      const definition = event.inputs.length === 0 && tracer.recording!.memory.definitionOf(event);
      if (definition) definitions.add(definition);
    },
  });
  if (!trace) return undefined;
  for (const { inputs, keyInputs } of definitions)
    for (const input of [...inputs, ...keyInputs]) definitions.add(input);
  const ran = tracer.probes.sites.filter(({ id }) => trace.recording.hasRun[id]);
  const lines = new Map<string, Set<number>>();
  for (const site of new Set([
    ...ran,
    ...ran.map(({ fn }) => fn.entry),
    ...Array.from(definitions, (event) => event.site),
  ])) {
    const [first, last] = [frameAtOffset(bundle, site.start), frameAtOffset(bundle, site.end - 1)];
    if (!first || site.kind === "exit") continue;
    const ofFile = lines.get(first.file) ?? new Set();
    lines.set(first.file, ofFile.add(first.line));
    const isShort = last?.file === first.file && last.line - first.line < MAX_EXPRESSION_LINES;
    const holdsOthers = ["{", "["].some((mark) =>
      bundle.code.slice(site.start, Math.min(site.end, site.start + 2000)).includes(`${mark}\n`),
    );
    if (isShort && !holdsOthers) for (let line = first.line; line <= last.line; line++) ofFile.add(line);
  }
  return lines;
}
