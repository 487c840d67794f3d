import type { StackFrame } from "../../simulation/index.ts";

/** Where a trail can be taken up again: give it to `why` as `from`. */
export interface WhyAnchor {
  tick: number;
  /** @internal The number of an event in that tick's trace. */
  event: number;
  /** @internal */
  hasHeap: boolean;
  /** @internal Follows what chose the event's object and key, instead of its value. */
  followsPlace?: boolean;
}

export type WhyKind =
  /** To a field, an element, an entry, or a variable of a module or a closure. */
  | "write"
  /** A local variable or a parameter. */
  | "local"
  | "return"
  | "branch"
  | "input"
  | "config"
  | "random"
  | "ambient"
  /** Defined as the modules loaded. */
  | "constant"
  /** `ctx.tick` or `ctx.seed`. */
  | "context"
  /** The trail ends here for the reason in `note`. */
  | "lost";

/** What let a step happen: a condition, or the choice of the object that it wrote to. */
export interface WhyBranch {
  kind: "condition" | "place";
  code: string;
  /** The condition's value. */
  text: string;
  source?: StackFrame;
  anchor: WhyAnchor;
}

export interface WhyStep {
  kind: WhyKind;
  tick: number;
  /** A path such as `units[id=4].hp` or `input.bid`; else a variable's name, or `damageOf()` for what that returned. */
  path: string;
  /** Inert data. Undefined where the field is absent, and for an object that the tick went on to change. */
  value: unknown;
  text: string;
  source?: StackFrame;
  /** Innermost first. */
  stack: StackFrame[];
  /** The line at `source`, where the replay holds the sources. */
  code?: string;
  /** How many writes lie between the first step and this one. */
  depth: number;
  /** The positions in `steps` of what fed it. Several steps may share one. */
  fedBy: number[];
  /** Innermost first. */
  branches: WhyBranch[];
  /** Set where more fed it than is listed. */
  more?: WhyAnchor;
  note?: string;
}

/** The texts of `note`. */
export const NOTES = {
  wasm: "It comes from inside WebAssembly, where writes cannot be traced.",
  outside: "It was written from outside the step, just before this tick.",
  beforeRecording: "It has had this value since the recording began.",
  suspension: "It is a variable of a generator or an async function, which got its value in an earlier tick.",
  unseen: "It was written by code that cannot be traced, such as a built-in or code from `eval`.",
  unnamed: "It was read from an object that has no path in the state or the variables.",
  moves: "Its object has moved too often to be followed further.",
  sampled:
    "Only keyframes were compared this far back, so a later write of the same value may have been missed.",
};
