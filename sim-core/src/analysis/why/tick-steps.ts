// Words the events of one traced tick as steps.
import { sourceTextOf } from "../../simulation/source-map.ts";
import { ABSENT, formatPath } from "../../state/index.ts";
import { isObject, isReference, kindOf, typeNameOf } from "../../state/kinds.ts";
import { inertCopyOf } from "../query/values.ts";
import { textOf } from "../shown.ts";
import { clipLine, userFrameOf } from "../source-line.ts";
import { isOfLoading, outcomeOf, type TraceEvent, UNSEEN } from "../trace/events.ts";
import { sizeOf } from "../trace/memory.ts";
import { PlaceNames } from "../trace/place-names.ts";
import type { TickTrace } from "../trace/trace-tick.ts";
import { conditionsOf } from "./feeds.ts";
import type { WhyAnchor, WhyBranch, WhyKind, WhyStep } from "./steps.ts";

const MAX_COPIED_FIELDS = 8;

const sourceLines = /* @__PURE__ */ new WeakMap<object, Map<string, string[] | undefined>>();

export class TickSteps {
  readonly trace: TickTrace;
  /** The paths before the step. */
  readonly names: PlaceNames;
  readonly hasHeap: boolean;
  private laterNames: PlaceNames | undefined;

  constructor(trace: TickTrace, names: PlaceNames, hasHeap: boolean) {
    this.trace = trace;
    this.names = names;
    this.hasHeap = hasHeap;
  }

  anchorOf({ index }: TraceEvent): WhyAnchor {
    return { tick: this.trace.tick, event: index, hasHeap: this.hasHeap };
  }

  /** The path of an event's place after the tick, or else before it. */
  pathOf(event: TraceEvent): string | undefined {
    const { context, machine, traced } = this.trace;
    if (event.kind !== "write" || isOfLoading(event)) return undefined;
    const named =
      (this.laterNames ??= new PlaceNames(context, machine, traced)).ofRead(event) ??
      this.names.ofRead(event);
    return named && formatPath(named.segments);
  }

  /** What the code calls the thing that an event gave a value. */
  nameOf(event: TraceEvent): string {
    const { site, kind, key } = event;
    const { traced } = this.trace;
    if ((site.kind === "write" || site.kind === "read") && site.variable) return site.variable.name;
    if (kind === "return") return `${site.fn.name ?? "callback"}()`;
    if (site.kind === "part") return `{ ${String(key)} }`;
    return traced.textOf(
      site.kind === "write" && site.target && site.operator !== "field" ? site.target : site,
    );
  }

  step(kind: WhyKind, event: TraceEvent, path: string, depth: number): WhyStep {
    const { traced, tick } = this.trace;
    const stack = traced.stackOf(event);
    const source = userFrameOf(stack);
    const shown = kind === "branch" ? this.conditionValue(event) : this.valueOf(event);
    return {
      kind,
      tick: isOfLoading(event) ? 0 : tick,
      path,
      ...shown,
      source,
      stack,
      code: source && this.lineAt(source),
      depth,
      fedBy: [],
      branches: [],
    };
  }

  /** An object is copied only if it is small and still as the event left it. */
  valueOf({ value, index }: Pick<TraceEvent, "value" | "index">): Pick<WhyStep, "value" | "text"> {
    if (value === ABSENT || value === UNSEEN)
      return { value: undefined, text: value === ABSENT ? "absent" : "?" };
    const isSettled = (object: object): boolean => {
      const changed = this.trace.recording.memory.find(object)?.changed;
      return (
        kindOf(object) === "fixed" ||
        ((!changed || changed.index <= index) && sizeOf(object) <= MAX_COPIED_FIELDS)
      );
    };
    const isFlat = (object: object): boolean =>
      Object.values(Object.getOwnPropertyDescriptors(object)).every(
        (field) => !isReference(field.value) || kindOf(field.value) === "fixed",
      );
    const named = isObject(value) && kindOf(value) !== "fixed" ? this.names.ofObject(value) : undefined;
    if (!isObject(value) || (isSettled(value) && isFlat(value))) {
      const copy = inertCopyOf(value);
      return { value: copy, text: textOf(copy) };
    }
    return { value: undefined, text: named ? formatPath(named.segments) : typeNameOf(value) };
  }

  branchesOf(event: TraceEvent, choices: readonly TraceEvent[]): WhyBranch[] {
    const { trace } = this;
    const { traced } = trace;
    if (isOfLoading(event)) return [];
    const branches = [...new Set([...choices.slice(0, 4), ...conditionsOf(event, trace)])].map(
      (condition): WhyBranch => ({
        kind: "condition",
        code: traced.textOf(condition.site),
        text: this.conditionValue(condition).text,
        source: traced.frameOf(condition.site),
        anchor: this.anchorOf(condition),
      }),
    );
    // The state itself was chosen by nothing.
    const isChosen =
      event.keyInputs.length > 0 || (event.object !== trace.machine.state && event.objectInputs.length > 0);
    if (event.kind !== "write" || !isChosen || !trace.isInUserCode(event.site)) return branches;
    const anchor = { ...this.anchorOf(event), followsPlace: true };
    return [
      ...branches,
      {
        kind: "place",
        code: this.nameOf(event),
        text: this.pathOf(event) ?? "",
        source: traced.frameOf(event.site),
        anchor,
      },
    ];
  }

  private conditionValue(event: TraceEvent): Pick<WhyStep, "value" | "text"> {
    return this.valueOf({
      value: isReference(event.value) ? outcomeOf(event) : event.value,
      index: event.index,
    });
  }

  private lineAt({ file, line }: { file: string; line: number }): string | undefined {
    const { bundle } = this.trace.traced;
    const files = sourceLines.get(bundle) ?? new Map<string, string[] | undefined>();
    sourceLines.set(bundle, files);
    if (!files.has(file)) files.set(file, sourceTextOf(bundle, file)?.split(/\r?\n/));
    const text = files.get(file)?.[line - 1];
    return text && clipLine(text.trim());
  }
}
