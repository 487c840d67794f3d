// Says where the changes of a large diff are. All start in one group, at the root. The largest group is split by the
// next step of its paths until there are enough groups. Where that step leads to many elements of one list, they stay
// together as `[*]`, so that a field which changed in every unit is one line.
import { ROOT_PATH } from "../state/paths/segments.ts";
import type { Change } from "./change.ts";

export interface Subtree {
  /** A path in which `[*]` is any element, so it can be given as one to ignore. */
  path: string;
  /** The changes at or under it, less those of the other subtrees. */
  count: number;
  /** The index of the first of them. */
  firstIndex: number;
}

/** A diff with fewer changes is read faster than its summary. */
const LARGE_DIFF = 40;
const MAX_SUBTREES = 12;
const MAX_NAMED_ELEMENTS = 3;
const MAX_DEPTH = 12;
/** A group with a smaller share of the changes is not split. */
const LEAST_SPLIT_SHARE = 0.05;
const ANY = "[*]";

interface Group {
  path: string;
  depth: number;
  members: number[];
  isFinal?: boolean;
}

/** Where the step that begins at `start` ends. */
function endOfStep(path: string, start: number): number {
  for (let at = start + 1; at < path.length; at++) {
    const character = path[at];
    if (character === '"') {
      for (at++; at < path.length && path[at] !== '"'; at++) if (path[at] === "\\") at++;
    } else if (character === "[" && !path.startsWith("()", at - 2)) return at;
    // A number between brackets may have a point.
    else if (character === "." && !(path[at + 1] >= "0" && path[at + 1] <= "9")) return at;
  }
  return path.length;
}

const isElement = (step: string): boolean => step[0] === "[" || step.includes("(");

/** The subtrees that hold most changes, the largest first. Their counts add up to that of the changes. */
export function summarizeChanges(changes: readonly Change[]): Subtree[] {
  const offsets = Int32Array.from(changes, ({ path }) => Number(path === ROOT_PATH || path.startsWith("$.")));

  function childrenOf({ path, depth, members }: Group): Group[] {
    const byStep = new Map<string, number[]>();
    const elements: number[] = [];
    let elementCount = 0;
    for (const index of members) {
      const [text, start] = [changes[index].path, offsets[index]];
      const step = text.slice(start, (offsets[index] = endOfStep(text, start)));
      if (isElement(step)) {
        elements.push(index);
        if (elementCount > MAX_NAMED_ELEMENTS) continue;
        if (!byStep.has(step)) elementCount++;
      }
      if (byStep.has(step)) byStep.get(step)!.push(index);
      else byStep.set(step, [index]);
    }
    const steps: [string, number[]][] =
      elementCount > MAX_NAMED_ELEMENTS
        ? [...[...byStep].filter(([step]) => !isElement(step)), [ANY, elements]]
        : [...byStep];
    return steps
      .map(([step, members]) => ({
        path: path + step,
        depth: depth + 1,
        members,
        isFinal: step === "" || depth === MAX_DEPTH,
      }))
      .sort((left, right) => right.members.length - left.members.length);
  }

  const groups: Group[] = changes.length > 0 ? [{ path: "", depth: 0, members: [...changes.keys()] }] : [];
  for (;;) {
    const group = groups
      .sort((left, right) => right.members.length - left.members.length)
      .find(({ isFinal }) => !isFinal);
    if (!group) break;
    const children = childrenOf(group);
    const room =
      group.members.length < changes.length * LEAST_SPLIT_SHARE ? 1 : MAX_SUBTREES + 1 - groups.length;
    // Where there is no room for all, the large ones are named, and the rest stays with the parent.
    const named =
      children.length <= room
        ? children
        : children
            .slice(0, room - 1)
            .filter(
              ({ members }) => members.length >= changes.length * LEAST_SPLIT_SHARE || group.depth === 0,
            );
    group.members = children.slice(named.length).flatMap(({ members }) => members);
    group.isFinal = true;
    if (group.members.length === 0) groups.splice(groups.indexOf(group), 1);
    groups.push(...named);
  }

  const subtrees = new Map<string, Subtree>();
  for (const group of groups) {
    const trimmed = group.path.replace(/(?:\[\*\])+$/, "");
    const path = trimmed === "" || trimmed[0] === "." ? ROOT_PATH + trimmed : trimmed;
    const { count, firstIndex } = subtrees.get(path) ?? { count: 0, firstIndex: Infinity };
    subtrees.set(path, {
      path,
      count: count + group.members.length,
      firstIndex: group.members.reduce((least, index) => Math.min(least, index), firstIndex),
    });
  }
  return [...subtrees.values()].sort(
    (left, right) => right.count - left.count || left.firstIndex - right.firstIndex,
  );
}

/** Nothing for a small diff. */
export function summaryOfLarge(changes: readonly Change[]): Subtree[] | undefined {
  return changes.length < LARGE_DIFF ? undefined : summarizeChanges(changes);
}
