export type SiteKind = "write" | "call" | "literal" | "field" | "await";

/** One property or element of a literal. */
export interface LiteralPart {
  offset: number;
  /** Absent for a spread and for a computed key. */
  key?: string;
  /** Whether the probe is told the object that this part copies from, or its computed key. */
  reports?: "source" | "key";
}

/** An expression of the bundle that has a probe around it. Offsets are in the code without probes. */
export interface Site {
  kind: SiteKind;
  start: number;
  end: number;
  /** The place to name: in a chain of calls over several lines, that of the method. */
  offset: number;
  /** The same for all sites in one function. */
  scope: { name: string | undefined; start?: number };
  /** Of a literal, or the one part of a class field. */
  parts?: LiteralPart[];
}

/** A site while it runs. The parents make up the call stack, which needs nothing of the JS engine. */
export interface Activation {
  readonly site: Site;
  readonly parent: Activation | undefined;
  /** The objects that it may write to: the targets of a write, the receiver and arguments of a call. */
  touched: object[] | undefined;
  /** By part of a literal, what `reports` asks for. */
  reported: unknown[] | undefined;
}

/** A place in a running program. */
export interface CodePosition {
  activation: Activation;
  /** Where the activation is a literal, the offset of the property. */
  offset?: number;
}

export interface TraceObserver {
  /** Called before the activation can have changed the object. */
  touching?(object: object): void;
  /** Called when the activation has given `value`. */
  finished(activation: Activation, value: unknown): void;
}
