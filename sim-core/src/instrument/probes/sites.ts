// What the tracer's probes stand for. A probe only says "site 12 has this value"; all else is known from the syntax
// and is listed here. Each running function has numbered slots, which hold the latest value and event of each of its
// sites and local variables, and a site names the slots that feed it.

export interface TracedFunction {
  id: number;
  name: string | undefined;
  /** An initializer is the value of a class field or the default of a parameter. Neither has a body. */
  kind: "modules" | "function" | "initializer";
  slotCount: number;
  /** Where it begins. */
  entry: Site;
  /** The variable that holds the identity of one call's captured variables, if it has any. */
  scopeName?: string;
}

/** The slot of `this`, and of the event with which the function was entered. */
export const ENTRY_SLOT = 0;

/** An expression, as its parent sees it. */
export interface Operand {
  /** The slots of the events that feed it. */
  sources: readonly number[];
  /** The slot of its value, if a probe keeps that. */
  slot?: number;
  /** Its value, if the syntax gives it. */
  literal?: { value: unknown };
  isSpread?: boolean;
}

export interface Member {
  object: Operand;
  key: Operand;
}

export interface TracedVariable {
  name: string;
  /** Of its declaration, which is its key in the scope that holds it. */
  offset: number;
  /** Absent for a captured variable, which is traced like a field. */
  slot?: number;
  /** The function that declares it. */
  owner: TracedFunction;
}

/** The value that a pattern takes apart. */
export type Subject = Operand | { argument: number } | { restFrom: number } | "thrown";

/** A key, a position in what is iterated, or all that is left. */
export type PatternStep = Operand | { position: number } | { restFrom: number } | "rest";

export interface SiteDetails {
  /** Keeps a value, and is not an event. */
  operand: object;
  enter: object;
  exit: object;
  read: { member?: Member; variable?: TracedVariable; isTest?: boolean };
  /** Just before a member is written: it sees the old value. */
  target: { member: Member; isRead: boolean; write?: Site<"write"> };
  write: {
    variable?: TracedVariable;
    target?: Site<"target">;
    /** In a pattern: where the value comes from. `sources` is then its default. */
    pattern?: { subject: Subject; steps: readonly PatternStep[] };
    /** Of a parameter whose default has probes. */
    initializer?: TracedFunction;
    /** "++" and "--" come after their operand, so the expression gives the old value. */
    operator?: string;
    /** Whether it only counts the rounds of a loop. */
    isCounter?: boolean;
  };
  branch: { test: "truth" | "nullish" | "value"; isLoop?: boolean; mayJump?: boolean; resultSlot?: number };
  /** A value that only passes through, such as one arm of `?:`. */
  value: { isPower?: boolean };
  /** Before a for-of or for-in loop, and at the start of each round. */
  loop: { subject: Operand; overKeys: boolean };
  round: { loop: Site<"loop"> };
  /** When the arguments are ready. Without `callee` or `member`, the callee is known to have probes. */
  call: { callee?: Operand; member?: Member; args: readonly Operand[]; isNew: boolean; name?: string };
  result: { call: Site<"call"> };
  return: { how: "return" | "yield" | "throw" };
  /** The end of a parameter's default. */
  default: object;
  literal: { parts: readonly Site<"part">[] };
  /** A property or an element of a literal. It has no probe of its own. */
  part: { key?: Operand; isSpread: boolean; subject?: Operand };
}

export type SiteKind = keyof SiteDetails;

interface SiteBase {
  id: number;
  fn: TracedFunction;
  slot: number;
  sources: readonly number[];
  /** The slot of the branch whose outcome it stands in. */
  parentSlot: number;
  /** The slots of the branches just before it that could have jumped past it. */
  guardSlots: readonly number[];
  /** Offsets in the code without probes. */
  start: number;
  end: number;
  /** The place to name: in a chain of calls over several lines, that of the method. */
  offset: number;
}

export type Site<Kind extends SiteKind = SiteKind> = {
  [Each in Kind]: { kind: Each } & SiteBase & SiteDetails[Each];
}[Kind];
