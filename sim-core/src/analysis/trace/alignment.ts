// Pairs the events of two traces of one tick. Two events correspond if their parents do, and they are the same
// occurrence of the same site under those. A branch that goes another way leaves only what is inside it without a
// counterpart, so the rest of the tick stays aligned.
import { diffArrays } from "diff";
import type { Site } from "../../instrument/probes/sites.ts";
import { sourceTextOf } from "../../simulation/source-map.ts";
import type { EventLog, TraceEvent } from "./events.ts";
import type { TracedCode } from "./traced-code.ts";

export type SiteKey = (site: Site) => string | number;

/** For each line of `text`, counted from 0, the line of `other` that it became. Edited lines are paired in order. */
function matchLines(text: string, other: string): (number | undefined)[] {
  const split = (source: string): string[] => source.split("\n").map((line) => line.trim());
  const matches: (number | undefined)[] = [];
  let [otherLine, unmatched] = [0, 0];
  for (const { added, removed, count } of diffArrays(split(text), split(other))) {
    if (removed) matches.length += unmatched = count;
    for (let index = 0; index < count && !removed; index++, otherLine++) {
      if (!added) matches.push(otherLine);
      else if (index < unmatched) matches[matches.length - unmatched + index] = otherLine;
    }
    if (!removed) unmatched = 0;
  }
  return matches;
}

/** Names each site by its line in the sources of `base`, and by its place among the like sites of that line. */
function keysByLine(traced: TracedCode, base: TracedCode): SiteKey {
  const lineMatches = new Map<string, (number | undefined)[] | undefined>();
  const counts = new Map<string, number>();
  const keys = traced.tracer.probes.sites.map((site) => {
    const { file, line } = traced.frameOf(site) ?? {};
    if (file !== undefined && !lineMatches.has(file)) {
      const [text, other] = [traced, base].map(({ bundle }) => sourceTextOf(bundle, file));
      lineMatches.set(file, text && other && text !== other ? matchLines(text, other) : undefined);
    }
    const matches = file === undefined ? undefined : lineMatches.get(file);
    const baseLine = matches ? (matches[line! - 1] ?? -line! - 1) + 1 : line;
    // A constant that is written out in one build and named in the other must not shift the reads after it.
    const detail =
      site.kind === "read" ? (site.variable?.name ?? String(site.member?.key.literal?.value)) : "";
    const key = `${file ?? site.fn.name}:${baseLine}:${site.kind}:${detail}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${key}:${counts.get(key)}`;
  });
  return ({ id }) => keys[id];
}

export function siteKeysOf(a: TracedCode, b: TracedCode): [SiteKey, SiteKey] {
  const byId: SiteKey = ({ id }) => id;
  return a.bundle.code === b.bundle.code ? [byId, byId] : [keysByLine(a, a), keysByLine(b, a)];
}

/** One trace as a tree. */
export class EventTree {
  readonly siteKey: SiteKey;
  private readonly children = new Map<TraceEvent | undefined, TraceEvent[]>();
  private readonly byKey = new Map<TraceEvent | undefined, Map<string, TraceEvent>>();
  private readonly keys = new Map<TraceEvent, string>();

  constructor(log: EventLog, siteKey: SiteKey) {
    this.siteKey = siteKey;
    for (const event of log.linked()) this.add(event);
  }

  childrenOf(parent: TraceEvent | undefined): readonly TraceEvent[] {
    return this.children.get(parent) ?? [];
  }

  keyOf(event: TraceEvent): string | undefined {
    this.keyed(event.parent);
    return this.keys.get(event);
  }

  child(parent: TraceEvent | undefined, key: string | undefined): TraceEvent | undefined {
    return key === undefined ? undefined : this.keyed(parent).get(key);
  }

  private add(event: TraceEvent): void {
    const { parent } = event;
    const siblings = this.children.get(parent);
    if (siblings) return void siblings.push(event);
    this.children.set(parent, [event]);
    if (parent?.isUnlinked) this.add(parent);
  }

  private keyed(parent: TraceEvent | undefined): Map<string, TraceEvent> {
    let keyed = this.byKey.get(parent);
    if (keyed) return keyed;
    this.byKey.set(parent, (keyed = new Map()));
    const counts = new Map<string, number>();
    for (const event of this.childrenOf(parent)) {
      const kind = `${this.siteKey(event.site)} ${event.kind} ${event.round}`;
      const count = counts.get(kind) ?? 0;
      counts.set(kind, count + 1);
      keyed.set(`${kind} ${count}`, event);
      this.keys.set(event, `${kind} ${count}`);
    }
    return keyed;
  }
}

export class Alignment {
  readonly trees: readonly [EventTree, EventTree];
  private readonly known = new Map<TraceEvent, TraceEvent | undefined>();

  constructor(a: EventTree, b: EventTree) {
    this.trees = [a, b];
  }

  /** `side` is 0 for an event of the first trace, and 1 for one of the second. */
  counterpart(event: TraceEvent, side: number): TraceEvent | undefined {
    const unknown: TraceEvent[] = [];
    for (let each: TraceEvent | undefined = event; each && !this.known.has(each); each = each.parent)
      unknown.push(each);
    for (const each of unknown.reverse()) {
      const parent = each.parent && this.known.get(each.parent);
      const isOrphan = each.parent !== undefined && parent === undefined;
      this.known.set(
        each,
        isOrphan ? undefined : this.trees[1 - side].child(parent, this.trees[side].keyOf(each)),
      );
    }
    return this.known.get(event);
  }
}
