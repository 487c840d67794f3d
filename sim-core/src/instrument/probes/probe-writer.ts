// Every probe has one form, and calls nothing while the tracer is off:
//
//     unit.hp   becomes   (retickT = unit.hp, retickF?.at(12, retickT), retickT)
//
// `retickF` is the running function's frame, and is undefined unless a trace was being recorded when it was entered.
// Each expression is still evaluated once and in its order, and no object is proxied, so the run stays the same.
import type { AnyNode, Identifier, Node } from "acorn";
import { simple } from "acorn-walk";
import { Insertions } from "../insertions.ts";
import type { DeclaredVariable } from "../scopes.ts";
import { isFunctionOrClass } from "../syntax.ts";
import {
  ENTRY_SLOT,
  type Operand,
  type Site,
  type SiteDetails,
  type SiteKind,
  type TracedFunction,
  type TracedVariable,
} from "./sites.ts";

/** The name under which the rewritten code expects its `Tracer`. */
export const TRACER = "retickTracer";

/** Where in a function a piece of code stands. */
export interface Context {
  fn: TracedFunction;
  parentSlot: number;
  guardSlots: readonly number[];
  /** Whether the slot of `this` holds its value. */
  holdsThis: boolean;
  /** A generator or an async function may have begun before the trace, so its slots may lack its variables. */
  isResumable: boolean;
}

/** The part of the code that a probe goes around. In an optional chain, it may start after its node does. */
export type Span = Pick<Node, "start" | "end"> & { type?: string };

export const NO_OPERAND: Operand = { sources: [] };
export const literalOperand = (value: unknown): Operand => ({ sources: [], literal: { value } });
export const operandOf = ({ slot }: Site): Operand => ({ sources: [slot], slot });
export const inBranch = (at: Context, { slot }: Site): Context => ({
  ...at,
  parentSlot: slot,
  guardSlots: [],
});

/** Makes sites, and puts their probes into the code. Inner expressions must come before those around them. */
export class ProbeWriter {
  readonly sites: Site[] = [];
  readonly functions: TracedFunction[] = [];
  /** By the offsets of their declarations. */
  readonly variables = new Map<number, TracedVariable>();
  /** The functions that have probes, with the range in which their own variables can be named. */
  readonly owners = new Map<AnyNode, { fn: TracedFunction; body: Span }>();
  private readonly declared: ReadonlyMap<Identifier, DeclaredVariable>;
  private readonly openings = new Map<number, string>();
  private readonly closings = new Insertions();

  constructor(declared: ProbeWriter["declared"]) {
    this.declared = declared;
  }

  finish(): Insertions {
    for (const [offset, text] of this.openings) this.closings.add(offset, text);
    return this.closings;
  }

  open(offset: number, text: string): void {
    this.openings.set(offset, text + (this.openings.get(offset) ?? ""));
  }

  close(offset: number, text: string): void {
    this.closings.add(offset, text);
  }

  enter(node: Span, name: string | undefined, kind: TracedFunction["kind"]): Context {
    const fn = { id: this.functions.length, name, kind, slotCount: 0 } as TracedFunction;
    const at = { fn, parentSlot: ENTRY_SLOT, guardSlots: [], holdsThis: true, isResumable: false };
    this.functions.push(fn);
    fn.entry = this.site("enter", { start: node.start, end: node.start }, at, [], {});
    return at;
  }

  site<Kind extends SiteKind>(
    kind: Kind,
    { start, end }: Span,
    { fn, parentSlot, guardSlots }: Context,
    sources: readonly number[],
    details: SiteDetails[Kind] & { offset?: number; slot?: number },
  ): Site<Kind> {
    const slot = details.slot ?? fn.slotCount++;
    const id = this.sites.length;
    const site = {
      kind,
      id,
      fn,
      slot,
      sources,
      parentSlot,
      guardSlots,
      start,
      end,
      offset: start,
      ...details,
    };
    this.sites.push(site as Site);
    return site as Site<Kind>;
  }

  /** An initializer has no body to declare a variable in. */
  temporaryIn({ kind }: TracedFunction): string {
    return kind === "initializer" ? `${TRACER}.value` : "retickT";
  }

  probe({ id, fn }: Site, values: string, frame = "retickF"): string {
    return `${fn.kind === "initializer" ? `${TRACER}.recording?.frameOf(${fn.id})` : frame}?.at(${id}${values && `,${values}`})`;
  }

  /** Puts `text` after an expression, and keeps the expression's value. */
  after(span: Span, fn: TracedFunction, text: string): void {
    const value = this.temporaryIn(fn);
    // A function would take the temporary's name.
    const [open, close] =
      span.type === "SequenceExpression" || isFunctionOrClass(span) ? ["(0,", ")"] : ["", ""];
    this.open(span.start, `(${value}=${open}`);
    this.close(span.end, `${close},${text},${value})`);
  }

  before(span: Span, text: string): void {
    this.open(span.start, `(${text},`);
    this.close(span.end, ")");
  }

  wrap<Made extends Site>(span: Span, site: Made, more = "", frame?: string): Made {
    this.after(span, site.fn, this.probe(site, this.temporaryIn(site.fn) + more, frame));
    return site;
  }

  /** The same operand, with its value kept. */
  hold(span: Span, operand: Operand, at: Context): Operand {
    if (operand.slot !== undefined || operand.literal) return operand;
    return { ...operand, slot: this.wrap(span, this.site("operand", span, at, [], {})).slot };
  }

  /** With the argument that names its scope, if it is captured. Undefined for a name that is not traced. */
  variable(id: Identifier): { variable: TracedVariable; scope: string } | undefined {
    const declared = this.declared.get(id);
    const owner = declared && !declared.isCode && this.owners.get(declared.owner);
    if (!declared || !owner) return undefined;
    const { fn, body } = owner;
    const { name, offset, isCaptured } = declared;
    // The modules' function begins with sim-core's variables.
    if (fn.kind === "modules" && offset < body.start) return undefined;
    const variable = this.variables.get(offset) ?? {
      name,
      offset,
      owner: fn,
      slot: isCaptured ? undefined : fn.slotCount++,
    };
    this.variables.set(offset, variable);
    // A parameter's default runs before the body has made its frame and its scope.
    if (id.start < body.start && id.start !== offset) return undefined;
    if (!isCaptured) return { variable, scope: "" };
    return { variable, scope: `,${(fn.scopeName ??= `retickScope${fn.id}`)}??={}` };
  }

  /** The slots of the function's own variables that an expression names. */
  slotsNamedIn(node: AnyNode, fn: TracedFunction): number[] {
    const slots: number[] = [];
    simple(node, {
      Identifier: (id) => {
        const variable = this.variables.get(this.declared.get(id)?.offset ?? -1);
        if (variable?.owner === fn && variable.slot !== undefined) slots.push(variable.slot);
      },
    });
    return slots;
  }

  isDeclared(id: Identifier): boolean {
    return this.declared.has(id);
  }
}
