// Two heaps of a real game differ in thousands of places that do not matter: pools, caches, scratch vectors, timings.
// To find those that do, the receiver is given a set of the donor's values and stepped. If it then comes out as the
// donor does, the set is halved, so k places among n take about k log n steps. Whole groups, such as one field of all
// units, are tried before single places.
import type { TickResult } from "../../replay/engine/engine.ts";
import type { Difference } from "./compare-heaps.ts";

export interface Needed {
  differences: Difference[];
  /** Whether they make the receiver come out as the donor does. Otherwise they only change how it comes out. */
  isProven: boolean;
}

export interface Experiments {
  /** How the receiver comes out with these transplants. */
  resultWith(differences: readonly Difference[]): Promise<TickResult | undefined>;
  wanted: TickResult;
  /** With no transplants. */
  own: TickResult | undefined;
  /** After this many experiments, what has not been ruled out stays. */
  budget: number;
}

/** Where all units need their value, singling out each would tell nothing new. */
const MAX_EXPERIMENTS_WITHIN_GROUPS = 48;

/** A subset that suffices and can spare none of its items, for `items` that suffice. It prefers earlier items. */
async function smallest<Item>(
  items: Item[],
  suffices: (items: Item[]) => Promise<boolean>,
  given: Item[] = [],
): Promise<Item[]> {
  if (items.length <= 1) return items;
  const [first, second] = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
  if (await suffices([...given, ...first])) return smallest(first, suffices, given);
  const ofSecond = await smallest(second, suffices, [...given, ...first]);
  const withSecond = [...given, ...ofSecond];
  return (await suffices(withSecond))
    ? ofSecond
    : [...(await smallest(first, suffices, withSecond)), ...ofSecond];
}

function groupsOf(differences: readonly Difference[]): Difference[][] {
  const groups = new Map<string, Difference[]>();
  for (const one of differences) if (!groups.get(one.group)?.push(one)) groups.set(one.group, [one]);
  return [...groups.values()];
}

export async function findNeeded(
  all: readonly Difference[],
  experiments: Experiments,
): Promise<Needed | undefined> {
  const { resultWith, wanted, own } = experiments;
  let { budget } = experiments;
  // An order is put right after the keys that it orders.
  const inOrder = (differences: Difference[]): Difference[] =>
    differences.toSorted((a, b) => Number(a.donor.kind === "order") - Number(b.donor.kind === "order"));
  const run = async (differences: Difference[]): Promise<TickResult | undefined> =>
    budget-- > 0 ? resultWith(inOrder(differences)) : own;
  const givesWanted = async (differences: Difference[]): Promise<boolean> =>
    (await run(differences)) === wanted;
  const changes = async (differences: Difference[]): Promise<boolean> => {
    const result = await run(differences);
    return result !== own && typeof result === "number";
  };

  let groups = groupsOf(all);
  if (groups.length === 0) return undefined;
  let suffices = givesWanted;
  if (!(await givesWanted([...all]))) {
    // Something cannot be transplanted, or one transplant spoils the rest.
    const changing: Difference[][] = [];
    let mending: Difference[] | undefined;
    for (const group of groups.slice(0, budget >> 1)) {
      const result = await run(group);
      if (result === wanted) mending = group;
      else if (result !== own && typeof result === "number") changing.push(group);
      if (mending) break;
    }
    if (!mending && changing.length > 1 && (await givesWanted(changing.flat()))) groups = changing;
    else [groups, suffices] = mending ? [[mending], givesWanted] : [changing.slice(0, 1), changes];
    if (groups.length === 0) return undefined;
  }
  groups = await smallest(groups, (some) => suffices(some.flat()));
  const narrow = (differences: Difference[], most: number): Promise<Difference[]> =>
    smallest(differences, async (some) => most-- > 0 && suffices(some));
  const whole = await narrow(groups.flat(), MAX_EXPERIMENTS_WITHIN_GROUPS);
  const parts =
    whole.length <= 4 ? whole.flatMap((difference) => difference.parts?.() ?? [difference]) : whole;
  const exact = parts.some((part) => !whole.includes(part))
    ? await narrow(parts, MAX_EXPERIMENTS_WITHIN_GROUPS)
    : whole;
  // Many elements of one list are better named as that list.
  return { differences: exact.length > whole.length ? whole : exact, isProven: suffices === givesWanted };
}
