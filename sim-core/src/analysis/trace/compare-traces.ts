// Compares two traces of one tick. It starts at the writes of a field that differs, and goes back through both traces
// in step. From two events that correspond and differ, it follows the inputs that differ. From an event that only one
// run has, it climbs to the branch that let it happen. So it meets only what fed the field, and it ends where a
// difference entered the tick.
import type { StackFrame } from "../../simulation/index.ts";
import { formatPath } from "../../state/index.ts";
import { isReference, kindOf, numericValueOf } from "../../state/kinds.ts";
import { Alignment, EventTree, siteKeysOf } from "./alignment.ts";
import { outcomeOf, textOfEvent, type TraceEvent, UNSEEN } from "./events.ts";
import { agree } from "./memory.ts";
import type { PlaceNames } from "./place-names.ts";
import type { Place } from "./places.ts";
import type { TickTrace } from "./trace-tick.ts";

export interface Difference {
  kind: "branch" | "call" | "value";
  /** Whose stack this is. */
  run: "a" | "b";
  stack: StackFrame[];
  /** The expression. */
  code: string;
  /** A run in which it did not happen has none. */
  values: { a?: string; b?: string };
}

export interface Origin extends Difference {
  /** "state" differed before the tick. "code" gave another value from the same inputs, as a changed literal does. */
  origin:
    | "input"
    | "config"
    | "state"
    | "hidden"
    | "constant"
    | "ambient"
    | "power"
    | "random"
    | "wasm"
    | "code"
    | "unknown";
  /** A path such as `input.bid`, a variable, or a function such as `Math.sin`. */
  name: string;
  /** Of a constant. */
  definition?: StackFrame;
}

const MAX_STEPS = 300_000;
const RUNS = ["a", "b"] as const;

export interface Side {
  trace: TickTrace;
  names: PlaceNames;
  before: (Place[] | undefined)[];
}

export type Pair = [a: TraceEvent, b: TraceEvent];

/** A difference with its place in the order of the tick. It is worded only if it is reported. */
interface Finding<Found> {
  index: number;
  describe(): Found;
}

const LINKS_OF_PLACE = ["keyInputs", "objectInputs", "inputs"] as const;
const LINKS_OF_VALUE = ["inputs", "keyInputs", "objectInputs"] as const;

const paired = (event: TraceEvent, other: TraceEvent, side: number): Pair =>
  side === 0 ? [event, other] : [other, event];

export class Findings {
  first: Finding<Difference> | undefined;
  branch: Finding<Difference> | undefined;
  call: Finding<Difference> | undefined;
  readonly origins = new Map<unknown, Finding<Origin>>();
  isComplete = true;

  note(kind: "first" | "branch" | "call", finding: Finding<Difference>): void {
    for (const key of new Set(["first", kind] as const))
      if (finding.index <= (this[key]?.index ?? Infinity)) this[key] = finding;
  }
}

export class Comparison {
  /** The latest pair whose links were no longer kept. */
  unlinked: Pair | undefined;
  private readonly sides: readonly Side[];
  private readonly findings: Findings;
  private readonly alignment: Alignment;
  private readonly isOneBuild: boolean;
  private readonly pending: (() => void)[] = [];
  private readonly seen = new Set<TraceEvent>();

  constructor(sides: readonly Side[], findings: Findings) {
    const keys = siteKeysOf(sides[0].trace.traced, sides[1].trace.traced);
    const [a, b] = sides.map(({ trace }, side) => new EventTree(trace.recording.log, keys[side]));
    this.sides = sides;
    this.findings = findings;
    this.alignment = new Alignment(a, b);
    this.isOneBuild = sides[0].trace.traced.bundle.code === sides[1].trace.traced.bundle.code;
  }

  /** Follows back what fed one value in each run. */
  run(ofA: readonly TraceEvent[], ofB: readonly TraceEvent[]): void {
    this.followLinks([ofA, ofB], undefined, true);
    this.drain();
  }

  /** Goes on from a pair that an earlier comparison could not follow. */
  resume(pair: Pair): void {
    this.follow(pair);
    this.drain();
  }

  private drain(): void {
    for (let count = 0; this.pending.length > 0; count++) {
      if (count > MAX_STEPS) return void (this.findings.isComplete = false);
      this.pending.pop()!();
    }
  }

  private schedule(event: TraceEvent, task: () => void): true {
    if (!this.seen.has(event)) this.pending.push(task);
    this.seen.add(event);
    return true;
  }

  private follow(pair: Pair): true {
    return this.schedule(pair[0], () => this.explainPair(pair));
  }

  private counterpart(
    event: TraceEvent,
    side: number,
    candidates: readonly TraceEvent[] = [],
  ): TraceEvent | undefined {
    const found = this.alignment.counterpart(event, side);
    if (found || this.sides.every(({ trace }) => trace.recording.log.isWhole)) return found;
    // An event that has lost its links is in no tree, so its site has to tell.
    const [own, other] = [side, 1 - side].map((each) => this.alignment.trees[each].siteKey);
    return candidates.find(
      (each) => (event.isUnlinked || each.isUnlinked) && other(each.site) === own(event.site),
    );
  }

  private isSameValue(a: unknown, b: unknown): boolean {
    if (!isReference(a) || !isReference(b)) return agree(a, b);
    if (["fixed", "date"].includes(kindOf(a))) return Object.is(numericValueOf(a), numericValueOf(b));
    const [birthOfA, birthOfB] = [a, b].map(
      (object, side) => this.sides[side].trace.recording.memory.find(object)?.birth,
    );
    if (birthOfA ?? birthOfB) return birthOfA !== undefined && this.counterpart(birthOfA, 0) === birthOfB;
    const [nameOfA, nameOfB] = [a, b].map((object, side) => {
      const { names, trace } = this.sides[side];
      const named = names.ofObject(object);
      const birth = trace.recording.memory.definitionOf({ object, key: UNSEEN, value: UNSEEN });
      if (named) return formatPath(named.segments);
      if (typeof object !== "function") return birth && this.alignment.trees[side].siteKey(birth.site);
      // Two classes may each have an `update`. Within one build, the text tells them apart.
      return this.isOneBuild ? Function.prototype.toString.call(object) : object.name;
    });
    return nameOfA === nameOfB;
  }

  private differs([a, b]: Pair, depth = 3): boolean {
    if (a.kind === "branch" && a.site.kind === "branch" && outcomeOf(a) !== outcomeOf(b)) return true;
    if (!this.isSameValue(a.value, b.value)) return true;
    // What a built-in made or rearranged has no value to compare, apart from what it was made of.
    const isMade =
      (a.kind === "result" || a.kind === "value") && (a.value === UNSEEN || isReference(a.value));
    const links = (event: TraceEvent): readonly TraceEvent[] =>
      a.site.kind === "loop" ? event.objectInputs : event.inputs;
    if (!isMade || depth === 0) return false;
    const [ofA, ofB] = [links(a), links(b)];
    return (
      ofA.length !== ofB.length || ofA.some((input, index) => this.differs([input, ofB[index]], depth - 1))
    );
  }

  /** Gives whether anything among the links differs. With `isForced`, corresponding ones are followed in any case. */
  private followLinks(
    links: readonly (readonly TraceEvent[])[],
    users: Pair | undefined,
    isForced = false,
  ): boolean {
    let isFollowed = false;
    const strays: Pair[] = [];
    for (const side of [0, 1]) {
      const others = new Set(links[1 - side]);
      for (const event of links[side]) {
        const other = this.counterpart(event, side, links[1 - side]);
        const pair = other && paired(event, other, side);
        if (!pair) isFollowed = this.schedule(event, () => this.explainLone(event, side, users?.[side]));
        else if (!others.has(other)) strays.push(pair);
        else if (side === 0 && (isForced || this.differs(pair))) isFollowed = this.follow(pair);
      }
    }
    // These ran in both runs, and fed this in only one: they went to another place, or an extra write hid them.
    const hasLone = isFollowed;
    for (const pair of strays) if (!hasLone) isFollowed = this.follow(pair);
    return isFollowed;
  }

  private explainPair(pair: Pair): void {
    const [a, b] = pair;
    const isBranch = a.site.kind === "branch" && outcomeOf(a) !== outcomeOf(b);
    const finding = { index: a.index, describe: () => this.describe(isBranch ? "branch" : "value", pair) };
    if (!this.isSameValue(a.value, b.value)) this.findings.note(isBranch ? "branch" : "first", finding);
    if (a.isUnlinked || b.isUnlinked) {
      if (this.unlinked) this.findings.isComplete = false;
      if (a.index > (this.unlinked?.[0].index ?? -1)) this.unlinked = pair;
      return;
    }
    for (const links of a.kind === "read" || a.kind === "write" ? LINKS_OF_PLACE : LINKS_OF_VALUE) {
      // The value of a write matters whichever place it went to.
      if (this.followLinks([a[links], b[links]], pair))
        return a.kind === "write" ? void this.followLinks([a.inputs, b.inputs], pair) : undefined;
    }
    if (a.source && a.source.kind !== "random") return this.noteOrigin(pair, finding);
    // A read from what a built-in made, or an object that differs only inside.
    const opaque = [a, b].map(({ inputs, value }) =>
      inputs.filter((input) => isReference(input.value) && (a.kind === "read" || !isReference(value))),
    );
    if (!this.followLinks(opaque, pair, true) && !this.isSameValue(a.value, b.value))
      this.noteOrigin(pair, finding);
  }

  /** `user` is the event that it fed. */
  private explainLone(event: TraceEvent, side: number, user: TraceEvent | undefined): void {
    if (event.isUnlinked) return void (this.findings.isComplete = false);
    let top = event;
    while (top.parent && !this.counterpart(top.parent, side)) top = top.parent;
    const index = (side === 0 ? top : top.parent && this.counterpart(top.parent, side))?.index ?? 0;
    const lone = (kind: Difference["kind"], found: TraceEvent): Finding<Difference> => ({
      index,
      describe: () => this.describe(kind, side === 0 ? [found, undefined] : [undefined, found]),
    });
    const call = user && event.kind === "write" ? this.extraCall(event, side, user) : undefined;
    const cause = this.causeOf(top, side);
    if (call) this.findings.note("call", lone("call", call));
    if (cause) this.follow(cause);
    if (top.site.kind === "round") this.findings.note("branch", lone("branch", top));
    if (cause) return;
    // Nothing before it differs, so only one build has this code.
    const finding = lone(top.kind === "call" ? "call" : "value", top);
    this.findings.note("first", finding);
    this.findings.origins.set(top.site, {
      index,
      describe: () => ({ ...finding.describe(), origin: this.isOneBuild ? "unknown" : "code", name: "" }),
    });
  }

  /** The outermost call around a write that only one run made, of a function in which its value was used later. */
  private extraCall(write: TraceEvent, side: number, user: TraceEvent): TraceEvent | undefined {
    const using = new Set<unknown>();
    for (let each: TraceEvent | undefined = user; each; each = each.parent)
      if (each.kind === "enter") using.add(each.site.fn);
    let call =
      write.parent?.source?.kind === "random" && !this.counterpart(write.parent, side)
        ? write.parent
        : undefined;
    for (
      let each: TraceEvent | undefined = write;
      each && !this.counterpart(each, side);
      each = each.parent
    ) {
      if (each.kind !== "enter") continue;
      if (!using.has(each.site.fn)) break;
      if (each.parent?.kind === "call" && !this.counterpart(each.parent, side)) call = each.parent;
    }
    return call;
  }

  /** Why an event is missing from the other run, although its parent is there. */
  private causeOf(top: TraceEvent, side: number): Pair | undefined {
    const ifDiffering = (event: TraceEvent | undefined, test: (pair: Pair) => boolean): Pair | undefined => {
      const other = event && this.counterpart(event, side);
      const pair = other && paired(event, other, side);
      return pair && test(pair) ? pair : undefined;
    };
    const turned = (event: TraceEvent | undefined): Pair | undefined =>
      ifDiffering(event, ([a, b]) => a.site.kind === "branch" && outcomeOf(a) !== outcomeOf(b));
    const { parent } = top;
    let found = turned(parent);
    for (
      let guard = top.guard;
      guard && !found;
      guard = guard.guard ?? (guard.parent === parent ? undefined : guard.parent)
    )
      found = turned(guard);
    if (found) return found;
    if (top.site.kind === "round") found = ifDiffering(top.objectInputs.at(0), (pair) => this.differs(pair));
    const siblings = this.alignment.trees[side].childrenOf(parent).filter(({ index }) => index < top.index);
    if (parent?.kind === "call") {
      // Another function was called, or a built-in went on for longer.
      found = ifDiffering(parent, (pair) => this.differs(pair));
      found ??= ifDiffering(
        siblings.find(({ key }) => key === "length"),
        (pair) => this.differs(pair),
      );
    }
    // The other run left a loop or the function earlier: by a branch with a jump in it, or by an exception.
    const { log } = this.sides[side].trace.recording;
    let fallback: Pair | undefined;
    for (
      let index = top.index - 1, event;
      !found && index > (parent?.index ?? -1) && (event = log.at(index));
      index--
    ) {
      const pair =
        event.kind === "branch"
          ? turned(event)
          : parent?.kind === "call" && event.kind === "return" && event.parent?.parent === parent
            ? ifDiffering(event, (each) => this.differs(each))
            : undefined;
      if (pair && (event.kind === "return" || this.jumps(pair))) found = pair;
      fallback ??=
        pair && event.site.fn === top.site.fn && event.site.start >= top.site.start ? pair : undefined;
    }
    return found ?? fallback;
  }

  /** Whether a branch ended a loop or a function in one of the runs. */
  private jumps(pair: Pair): boolean {
    const { site } = pair[0];
    if (site.kind === "branch" && (site.isLoop || site.mayJump)) return true;
    return pair.some((event, side) =>
      this.alignment.trees[side].childrenOf(event).some(({ kind }) => kind === "return"),
    );
  }

  private describe(kind: Difference["kind"], events: readonly (TraceEvent | undefined)[]): Difference {
    const side = events[0] ? 0 : 1;
    const event = events[side]!;
    const { traced } = this.sides[side].trace;
    const [a, b] = events.map((each) => each && (each.kind === "call" ? "called" : textOfEvent(each)));
    return {
      kind,
      run: RUNS[side],
      stack: traced.stackOf(event),
      code: traced.textOf(event.site),
      values: { a, b },
    };
  }

  private noteOrigin(pair: Pair, { index, describe }: Finding<Difference>): void {
    const { site } = pair[0];
    if ((this.findings.origins.get(site)?.index ?? Infinity) > index)
      this.findings.origins.set(site, { index, describe: () => ({ ...describe(), ...this.originOf(pair) }) });
  }

  private originOf(pair: Pair): Pick<Origin, "origin" | "name" | "definition"> {
    const [a] = pair;
    const [{ names, trace }] = this.sides;
    const code = trace.traced.textOf(a.site);
    if (a.source) {
      const { kind, name } = a.source;
      return { origin: kind === "math" ? "ambient" : kind === "suspension" ? "hidden" : kind, name };
    }
    if (a.kind !== "read") return { origin: this.isOneBuild ? "unknown" : "code", name: code };
    const named = names.ofRead(a);
    const name = named ? formatPath(named.segments) : code;
    if (named && named.root !== "hidden")
      return { origin: named.root === "context" ? "config" : named.root, name };
    let definitions = pair.map((event, side) => this.sides[side].trace.recording.memory.definitionOf(event));
    if (definitions.some((event, side) => !event || !Object.is(event.value, pair[side].value)))
      return { origin: "hidden", name };
    // One constant may be worked out from another.
    for (let inner = definitions; inner[0] && inner[1];) {
      if (inner[0].kind === "write" || inner[0].kind === "local") definitions = inner;
      const [ofA, ofB] = [inner[0].inputs, inner[1].inputs];
      const position = ofA.findIndex(
        (input, at) => ofB[at] && !isReference(input.value) && !agree(input.value, ofB[at].value),
      );
      inner = [ofA[position], ofB[position]];
    }
    return { origin: "constant", name, definition: this.sides[1].trace.traced.frameOf(definitions[1]!.site) };
  }
}
