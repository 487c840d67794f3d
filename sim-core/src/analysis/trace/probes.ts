import { isObject } from "../../state/kinds.ts";
import type { Activation, Site, TraceObserver } from "./site.ts";

/** What instrumented code calls. Every probe hands back the value that it was given. */
export class Probes {
  current: Activation | undefined;
  private observers: readonly TraceObserver[] | undefined;
  private readonly sites: readonly Site[];

  constructor(sites: readonly Site[]) {
    this.sites = sites;
  }

  /** Without observers the probes do next to nothing. */
  observe(observers: readonly TraceObserver[] | undefined): void {
    this.observers = observers;
    this.current = undefined;
  }

  enter(siteIndex: number): Activation | undefined {
    if (!this.observers) return undefined;
    const site = this.sites[siteIndex];
    return (this.current = { site, parent: this.current, touched: undefined, reported: undefined });
  }

  touch<Value>(value: Value): Value {
    const { observers, current } = this;
    if (!observers || !current || !isObject(value)) return value;
    (current.touched ??= []).push(value);
    this.observers = undefined;
    for (const observer of observers) observer.touching?.(value);
    this.observers = observers;
    return value;
  }

  report<Value>(partIndex: number, value: Value): Value {
    if (this.observers && this.current) (this.current.reported ??= [])[partIndex] = value;
    return value;
  }

  leave<Value>(activation: Activation | undefined, value: Value): Value {
    const { observers } = this;
    if (!activation || !observers) return value;
    // An observer may run the simulation's own code, such as `inspect`, which is no part of the step.
    this.observers = undefined;
    for (const observer of observers) observer.finished(activation, value);
    this.observers = observers;
    // A generator that resumes inside an expression has left that expression's callers long ago.
    let open = this.current;
    while (open && open !== activation) open = open.parent;
    if (open) this.current = activation.parent;
    return value;
  }
}
