import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { engineFor } from "../../replay/engine/kept-engines.ts";
import type { Replay, TickRange } from "../../replay/index.ts";
import { Field } from "./field.ts";
import type { Match } from "./find.ts";
import { Search, type Searched, type SearchOptions } from "./search.ts";
import { valueCopier } from "./values.ts";

/** A field at one tick. The value is inert data, or `ABSENT`. */
export interface TickValue extends Match {
  value: unknown;
}

/** Without code, the two ticks may be far apart. */
export interface FieldChange {
  before: TickValue;
  after: TickValue;
}

/** The first or the last change in a range; a change at its first tick is not seen. */
async function changeIn(
  search: Search,
  range: TickRange,
  which: "first" | "last",
): Promise<FieldChange | undefined> {
  let found: FieldChange | undefined;
  let before: TickValue | undefined;
  await search.scan(range, (tick, status, [{ value }]) => {
    const after = { tick, status, value };
    if (before && !Object.is(value, before.value)) found = { before, after };
    before = after;
    return which === "first" && found !== undefined;
  });
  return found;
}

/** The first change after a tick, or the last one at or before it. */
export async function nearestChange(
  engine: ReplayEngine,
  field: Field,
  tick: number,
  options: SearchOptions & { backward?: boolean },
): Promise<{ change: FieldChange | undefined; searched: Searched }> {
  const { firstTick, lastTick } = engine.replay;
  const range = options.backward ? { firstTick, lastTick: tick } : { firstTick: tick, lastTick };
  const search = new Search(engine, [{ field, keep: valueCopier() }], range, options);

  async function searchBack(): Promise<FieldChange | undefined> {
    for (const window of search.windowsBackward()) {
      const change = await changeIn(
        search,
        { ...window, lastTick: Math.min(tick, window.lastTick + 1) },
        "last",
      );
      if (change) return change;
    }
    return undefined;
  }

  const change = await search.run(async () => {
    // Without code, the next recorded state can be compared only with the one before.
    if (!options.backward && search.needsState) search.range.firstTick = engine.nearestTick(tick);
    const found = await (options.backward ? searchBack() : changeIn(search, search.range, "first"));
    if (found && options.backward) search.range.firstTick = found.before.tick;
    else if (found) search.range.lastTick = found.after.tick;
    return found;
  }, true);
  return { change, searched: search.searched() };
}

/**
 * The nearest tick after this one, or before it, at which a path or an expression got another value. Without code,
 * it is the first recorded state that shows the change.
 */
export async function findChange(
  replay: Replay,
  path: string,
  tick: number,
  options: SearchOptions & { backward?: boolean } = {},
): Promise<number | undefined> {
  replay.assertTick(tick);
  const engine = engineFor(replay, options.code);
  const { change } = await nearestChange(
    engine,
    new Field(path),
    options.backward ? tick - 1 : tick,
    options,
  );
  return change?.after.tick;
}
