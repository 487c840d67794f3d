// The parts of a tree's row that the state tree and the logs share.
import { ChevronRight } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import type { TreeRow } from "../protocol/views.ts";
import { Value } from "./value.tsx";

const INDENT_PIXELS = 12;
/** Deeper rows indent no further, or a long linked list would leave the panel. */
const MAX_INDENT_LEVELS = 14;

/** One element for all rows, so that React need not render it again at each tick. */
const CHEVRON = <ChevronRight size={12} aria-hidden />;

export const indentOf = (depth: number): number => 4 + Math.min(depth, MAX_INDENT_LEVELS) * INDENT_PIXELS;

/** A click opens a closed row. It closes an open one only if that was selected already. */
export const togglesOnClick = (expanded: boolean | undefined, isSelected: unknown): boolean =>
  expanded === false || (expanded === true && isSelected === true);

/** On an object the arrows open and close it. On a plain value they are left to step the playhead. */
export function togglesOnKey(event: KeyboardEvent, expanded: boolean | undefined): boolean {
  if (expanded === undefined || event.ctrlKey || event.metaKey || event.shiftKey || event.repeat)
    return false;
  return event.key === "Enter" || event.key === (expanded ? "ArrowLeft" : "ArrowRight");
}

/** Its parent must have `aria-expanded`, which turns it. It is a plain function, to keep a step cheap. */
export function twisty(expanded: boolean | undefined, onToggle: () => void): ReactNode {
  if (expanded === undefined) return <span className="twisty" />;
  return (
    <span
      className="twisty"
      onClick={(event) => (event.stopPropagation(), onToggle())}
      onDoubleClick={(event) => event.stopPropagation()}
    >
      {CHEVRON}
    </span>
  );
}

export function FieldText({ row, onToggle }: { row: TreeRow; onToggle(): void }): ReactNode {
  return (
    <>
      {twisty(row.expanded, onToggle)}
      <span className="key">{row.label}</span> <Value value={row} />
    </>
  );
}
