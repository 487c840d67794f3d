import { type Change, describeChange, diffStates } from "../../diff/index.ts";
import { ROOT_PATH } from "../../state/index.ts";
import { counted } from "../shown.ts";
import type { ExplainedChange, Explanation } from "./explanation.ts";

type Names = readonly [{ name: string }, { name: string }];

const MAX_PATHS = 1000;
const MAX_CHANGES = 20;

export function explainChange(change: Change): ExplainedChange {
  const { a, b, detail } = describeChange(change);
  return { ...change, aText: a || "absent", bText: b || "absent", detail };
}

export function changesOf(
  changes: readonly Change[],
): Pick<Explanation, "paths" | "changes" | "changeCount"> {
  return {
    paths: changes.slice(0, MAX_PATHS).map(({ path }) => path),
    changes: changes.slice(0, MAX_CHANGES).map(explainChange),
    changeCount: changes.length,
  };
}

/** Such as "hp is 3 in A and 4 in B (+1), and 2 more fields differ". */
export function describeChanges(changes: readonly Change[], [a, b]: Names, rootName?: string): string {
  if (changes.length === 0) return `the ${rootName ?? "state"} is stored differently`;
  const { path, kind, aText, bText, detail } = explainChange(changes[0]);
  const rooted = path === ROOT_PATH ? (rootName ?? "the state") : path;
  const name =
    rootName && path !== ROOT_PATH
      ? `${rootName}${/^[[$]/.test(path) ? "" : "."}${path.replace(/^\$/, "")}`
      : rooted;
  const subject = kind === "order" ? `the order of ${name}` : name;
  // A diff's notes call the states A and B.
  const [, inA, inB] = /^(.*) in A, (.*) in B$/.exec(detail) ?? [];
  const sided = (ofA: string, ofB: string): string => `${ofA} in ${a.name} and ${ofB} in ${b.name}`;
  const remark = inA === undefined ? detail : sided(inA, inB);
  const note = remark && kind !== "order" ? ` (${remark})` : "";
  const first = `${subject} is ${kind === "sharing" && inA !== undefined ? remark : sided(aText, bText) + note}`;
  const moreCount = changes.length - 1;
  return moreCount === 0
    ? first
    : `${first}, and ${counted(moreCount, "more field")} ${moreCount === 1 ? "differs" : "differ"}`;
}

export function describeDifference(rootName: string, a: unknown, b: unknown, names: Names): string {
  return describeChanges(diffStates({ data: a, random: 0n }, { data: b, random: 0n }), names, rootName);
}

export const subjectOf = (path: string): string => (path === ROOT_PATH ? "the state" : path);

export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

/** Lists the first few of `totalCount` items, as in "a, b and 3 more paths". */
export function listedOf(named: readonly string[], totalCount: number, noun?: string): string {
  const moreCount = totalCount - named.length;
  if (moreCount <= 0) return listed(named);
  return listed([...named, noun ? counted(moreCount, `more ${noun}`) : `${moreCount} more`]);
}
