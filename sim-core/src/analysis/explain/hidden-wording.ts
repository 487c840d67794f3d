import type { SimulationBundle } from "../../simulation/index.ts";
import { parsePath } from "../../state/index.ts";
import { VARIABLES_PATH } from "../../state/paths/segments.ts";
import { type Culprit, culpritAt, distinctCulprits } from "../culprit.ts";
import type { HiddenCause } from "../heaps/hidden-cause.ts";
import { describeAct } from "../heaps/history.ts";
import type { HiddenPlace } from "../heaps/moment.ts";
import type { Access } from "../heaps/writers.ts";
import { counted } from "../shown.ts";
import { sourceLineOf } from "../source-line.ts";
import type { OuterVariable, RunLabel, Verdict } from "./explanation.ts";
import { CONSTANT_REMEDY, HOOK_REMEDY, LOAD_REMEDY } from "./remedies.ts";
import { listed } from "./wording.ts";

const MAX_PATHS_NAMED = 3;

export interface Wording {
  /** Of the donor and the receiver. */
  names: readonly [string, string];
  labels?: readonly [RunLabel, RunLabel];
  /** Where nothing more exact can be said. */
  remedy: string;
  bundle: SimulationBundle | undefined;
}

export function listPaths(paths: readonly string[]): string {
  const moreCount = paths.length - MAX_PATHS_NAMED;
  return listed([...paths.slice(0, MAX_PATHS_NAMED), ...(moreCount > 0 ? ["others"] : [])]);
}

const isInHook = (write: Access | undefined): boolean =>
  ["save", "inspect", "draw"].includes(write?.act.kind ?? "");

/** The variables that hidden paths start from, each with the first line that is named for it. */
export function outerVariablesOf(culprits: readonly Culprit[]): OuterVariable[] {
  const found = new Map<string, OuterVariable>();
  for (const { path, file, line, column, functionName } of culprits) {
    if (!path?.startsWith(VARIABLES_PATH)) continue;
    const names = parsePath(path).flatMap((segment) => (segment.kind === "field" ? segment.name : []));
    // A library's variable stands under its file.
    const name = names.slice(1).find((part) => !/[./]/.test(part));
    if (name && !found.has(name))
      found.set(name, { name, source: { file, line, column, ...(functionName && { functionName }) } });
  }
  return [...found.values()];
}

function culpritsOf({ places, lostBy }: HiddenCause, { names, labels, bundle }: Wording): Culprit[] {
  const ranked: [rank: number, Culprit][] = [];
  for (const place of places) {
    const { path, isProven: proven, donorWrite, receiverWrite, read } = place;
    const add = (access: Access | undefined, side: 0 | 1, rank: number): void => {
      if (!access) return;
      const isRead = access === read;
      const reason = isRead
        ? `It read ${path} ${describeAct(access.act)}.`
        : `In ${names[side]}, it was the last to write ${path}, ${describeAct(access.act)}.`;
      const role = isRead ? "read" : place.isHashed && isInHook(access) ? "outside-write" : "hidden-write";
      for (const culprit of culpritAt(sourceLineOf(access.stack, bundle), {
        role,
        proven,
        reason,
        path,
        run: labels?.[side],
      }))
        ranked.push([rank, culprit]);
    };
    // A first value, from loading or from `load`, says less than the line that changed it in the other run.
    const isFirstValue = (write: Access | undefined): boolean =>
      write?.act.kind === "loading" || write?.act.kind === "load";
    const hasOwnWriter = receiverWrite !== undefined && !isFirstValue(receiverWrite);
    add(
      receiverWrite,
      1,
      isInHook(receiverWrite) ? 0 : hasOwnWriter ? 1 : receiverWrite?.act.kind === "load" ? 5 : 7,
    );
    add(
      donorWrite,
      0,
      isInHook(donorWrite) ? 0 : isFirstValue(donorWrite) ? 7 : hasOwnWriter && !lostBy ? 6 : 1,
    );
    add(read, 1, 4);
  }
  // The writer of the first place leads, and the writers of the others follow the hook and the reader.
  const lead = Math.min(...ranked.map(([rank]) => rank));
  const first = ranked.find(([rank]) => rank === lead);
  for (const entry of ranked)
    if (entry !== first && entry[0] <= 1) entry[0] = entry[1].path === first?.[1].path ? 6 : 4.5;
  const { path, isProven: proven } = places[0];
  const reason =
    lostBy?.hook === "save" ? `\`save\` does not keep ${path}.` : `\`load\` does not restore ${path}.`;
  for (const culprit of culpritAt(lostBy?.line, { role: "call", proven, reason, path, run: labels?.[1] }))
    ranked.push([2, culprit]);
  const wanted = ranked.filter(([rank]) => rank < 7 || lead >= 4);
  return distinctCulprits(wanted.sort(([a], [b]) => a - b).map(([, culprit]) => culprit));
}

function describePlace(
  { path, sharedPath, donorText, receiverText, nextTick, staleIn }: HiddenPlace,
  [donor, receiver]: Wording["names"],
): string {
  const when = nextTick === 0 ? "Before `init`" : `Before tick ${nextTick}`;
  if (staleIn) {
    const [old, fresh, oldText, freshText] =
      staleIn === "donor"
        ? [donor, receiver, donorText, receiverText]
        : [receiver, donor, receiverText, donorText];
    return `${when}, ${path} is still ${oldText} in ${old}. In ${fresh} the object is new, and has ${freshText} after that tick.`;
  }
  if (sharedPath)
    return `${when}, ${path} is the object at ${sharedPath} in ${donor}, but a separate object in ${receiver}.`;
  return donorText === receiverText
    ? `${when}, ${path} differs between ${donor} and ${receiver}.`
    : `${when}, ${path} is ${donorText} in ${donor} and ${receiverText} in ${receiver}.`;
}

/** Says what a comparison of two heaps has shown. */
export function describeHiddenCause(
  cause: HiddenCause,
  wording: Wording,
): Required<Pick<Verdict, "summary" | "sentences" | "remedy" | "culprits" | "hidden" | "outerVariables">> {
  const { places, lostBy, differenceCount } = cause;
  const first = places.find(({ isProven }) => isProven) ?? places[0];
  const [donor, receiver] = first.staleIn === "donor" ? wording.names.toReversed() : wording.names;
  const together = places.filter(
    ({ nextTick, isProven, staleIn }) =>
      nextTick === first.nextTick && isProven === first.isProven && staleIn === first.staleIn,
  );
  const paths = listPaths([...new Set(together.map(({ path }) => path))]);
  const hook = [first.receiverWrite, first.donorWrite].find(isInHook)?.act.kind;
  const is = first.isProven ? "The cause is" : "The cause is probably";
  const [summary, remedy] = first.isConstant
    ? [
        `${is} that the state refers to constants of a module or of ctx.config (${paths}), and a restore replaces them with copies.`,
        CONSTANT_REMEDY,
      ]
    : hook
      ? [`${is} that \`${hook}\` changes ${paths}.`, hook === "draw" ? wording.remedy : HOOK_REMEDY]
      : lostBy
        ? [
            `${is} that \`save\` and \`load\` lose ${paths}: ${lostBy.hook === "save" ? "`save` does not keep" : "`load` does not restore"} the value.`,
            LOAD_REMEDY,
          ]
        : [`${is} state outside the hash: ${paths}.`, wording.remedy];
  const given = `With ${together.length === 1 ? "that value" : "those values"} copied from ${donor}`;
  const among =
    differenceCount > together.length
      ? ` The heaps differ in ${counted(differenceCount, "place")} in all.`
      : "";
  const proof = first.isConstant
    ? "With the original constants in place of the copies, the difference is gone."
    : first.isProven
      ? `${given}, ${receiver} no longer diverges there.${among}`
      : `${given}, ${receiver} changes, but still diverges.${among}`;
  const shown = places.filter(
    ({ path, isConstant }, at) => !isConstant && places.findIndex((other) => other.path === path) === at,
  );
  const culprits = culpritsOf(cause, wording);
  const describe = (some: HiddenPlace[]): string[] =>
    some.slice(0, MAX_PATHS_NAMED).map((place) => describePlace(place, wording.names));
  return {
    summary,
    sentences: [
      summary,
      ...describe(shown.filter((place) => together.includes(place))),
      proof,
      ...describe(shown.filter((place) => !together.includes(place))),
    ],
    remedy,
    culprits,
    hidden: [
      ...new Set(
        places
          .filter(({ isHashed, path }) => !isHashed || lostBy || path.startsWith(VARIABLES_PATH))
          .flatMap(({ path, sharedPath }) => [path, sharedPath ?? path]),
      ),
    ],
    outerVariables: outerVariablesOf(culprits),
  };
}
