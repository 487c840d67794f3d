export type { Change, ChangeKind, DiffOptions } from "./change.ts";
export { diffStates } from "./diff-states.ts";
