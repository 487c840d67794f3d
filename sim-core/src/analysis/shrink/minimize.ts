/**
 * Delta debugging. Applies `simplify` to ever smaller spans of the list, from the end toward the start, and
 * keeps each result that `attempt` accepts. `attempt` may hand back a list that is shorter still.
 */
export async function minimize<Item>(
  start: readonly Item[],
  simplify: (items: readonly Item[], from: number, to: number) => readonly Item[] | undefined,
  attempt: (items: readonly Item[]) => Promise<readonly Item[] | undefined>,
  isSpent: () => boolean,
): Promise<readonly Item[]> {
  let items = start;
  for (let span = items.length; span >= 1; span = span === 1 ? 0 : Math.ceil(span / 2)) {
    for (let to = items.length; to > 0 && !isSpent(); to = Math.min(to - span, items.length)) {
      const candidate = simplify(items, Math.max(0, to - span), to);
      if (candidate) items = (await attempt(candidate)) ?? items;
    }
  }
  return items;
}
