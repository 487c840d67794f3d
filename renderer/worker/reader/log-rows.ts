// The rows of a log. Its entries stay encoded, and are known by their positions. A page is made in two steps:
// the entries that pass the filter are listed, and then the rows of the open entries' trees are counted in among
// them. Only the entries that are open, on the screen or being searched are ever decoded.

import { childCount } from "retick";
import { countBelow } from "../../numbers.ts";
import type { EntryRow, LogPage, LogQuery, LogRow, ToggledEntries } from "../../protocol/logs.ts";
import { startOf } from "../../protocol/rows.ts";
import { nowMs } from "../serve.ts";
import { ValueTree } from "../value-tree.ts";
import { LogFilter } from "./log-filter.ts";

/** After this long, a search answers with what it has found so far. */
const SEARCH_SLICE_MS = 100;
const FIELD_TEXT_LENGTH = 400;

export interface LogEntry<Line> {
  /** What the line says, for the filter. */
  text: string;
  /** What opens as a tree. */
  value: unknown;
  line(): Line;
}

export interface Nesting {
  depth: number;
  /** Set on an entry that heads a group, with how the group starts. */
  group?: "open" | "closed";
}

/** Entries in the order of their ticks. More may be added at the end. */
export interface LogSource<Line> {
  readonly count: number;
  tickOf(id: number): number;
  read(id: number): LogEntry<Line> | Promise<LogEntry<Line>>;
  nestingOf?(id: number): Nesting;
  /** Merges in entries that belong before the end. `true` says that the ids have changed. */
  reorder?(): boolean;
}

/** The entries that one filter, or one set of closed groups, lets through. */
interface Listing {
  key: string;
  ids: number[];
  testedCount: number;
  /** The depth of the closed group that the last tested entry is in. */
  closedDepth: number;
}

interface ListedEntries {
  count: number;
  idAt(position: number): number;
}

interface OpenEntry {
  position: number;
  tree: ValueTree;
}

const isGroupOpen = ({ group }: Nesting, isToggled: boolean): boolean => (group === "open") !== isToggled;

export class LogRows<Line> {
  readonly #source: LogSource<Line>;
  #listing: Listing | undefined;
  /** The open entries, so that scrolling through a large value does not decode it again. */
  #openEntries = new Map<number, LogEntry<Line>>();

  constructor(source: LogSource<Line>) {
    this.#source = source;
  }

  async page({ filter: filterText, toggled, window, tick }: LogQuery): Promise<LogPage<Line>> {
    const source = this.#source;
    if (source.reorder?.()) {
      this.#listing = undefined;
      this.#openEntries.clear();
    }
    const filter = new LogFilter(filterText);
    const listing = filter.isEmpty
      ? this.#outsideClosedGroups(toggled)
      : await this.#search(filter, filterText);
    const listed: ListedEntries = listing
      ? { count: listing.ids.length, idAt: (position) => listing.ids[position] }
      : { count: source.count, idAt: (position) => position };
    const open = await this.#layOutOpen(listed, toggled);
    const rowIndexOf = (position: number): number =>
      open.reduce((sum, entry) => sum + (entry.position < position ? entry.tree.rowCount : 0), position);

    const total = rowIndexOf(listed.count);
    const start = startOf(window, total);
    const end = Math.min(total, start + window.count);
    const rows: LogRow<Line>[] = [];
    let position = Math.max(0, countBelow(listed.count, rowIndexOf, start + 1) - 1);
    for (let index = rowIndexOf(position); index < end; position++) {
      const row = await this.#entryRow(listed.idAt(position), filter, toggled);
      if (index++ >= start) rows.push(row);
      const tree = open.find((entry) => entry.position === position)?.tree;
      const { id, tick: rowTick, depth } = row;
      for (const field of tree?.rows(start - index, end - index) ?? [])
        rows.push({ id, tick: rowTick, depth, field });
      index += tree?.rowCount ?? 0;
    }

    const reachedCount = countBelow(listed.count, (at) => source.tickOf(listed.idAt(at)), tick + 1);
    return {
      total,
      start,
      rows,
      entryCount: filter.isEmpty ? source.count : listed.count,
      playheadIndex: reachedCount === 0 ? -1 : rowIndexOf(reachedCount - 1),
      unsearchedCount: listing ? source.count - listing.testedCount : 0,
    };
  }

  /** For when the source has dropped its entries from this position on. */
  dropFrom(id: number): void {
    this.#openEntries.clear();
    const listing = this.#listing;
    if (!listing || listing.testedCount <= id) return;
    listing.ids.length = countBelow(listing.ids.length, (at) => listing.ids[at], id);
    listing.testedCount = id;
  }

  #listingFor(key: string): Listing {
    if (this.#listing?.key !== key) this.#listing = { key, ids: [], testedCount: 0, closedDepth: Infinity };
    return this.#listing;
  }

  /** Undefined for a log that has no groups, whose entries are all shown. */
  #outsideClosedGroups(toggled: ToggledEntries): Listing | undefined {
    const source = this.#source;
    if (!source.nestingOf) return undefined;
    const listing = this.#listingFor(`toggled ${Object.keys(toggled)}`);
    for (; listing.testedCount < source.count; listing.testedCount++) {
      const id = listing.testedCount;
      const nesting = source.nestingOf(id);
      if (nesting.depth > listing.closedDepth) continue;
      listing.closedDepth = nesting.group && !isGroupOpen(nesting, id in toggled) ? nesting.depth : Infinity;
      listing.ids.push(id);
    }
    return listing;
  }

  async #search(filter: LogFilter, filterText: string): Promise<Listing> {
    const listing = this.#listingFor(`filter ${filterText}`);
    const endMs = nowMs() + SEARCH_SLICE_MS;
    while (listing.testedCount < this.#source.count) {
      const id = listing.testedCount;
      const { text, value } = await this.#source.read(id);
      // Another request may have tested it while this one waited.
      if (id < listing.testedCount) continue;
      if (filter.passes(text, value)) listing.ids.push(id);
      listing.testedCount++;
      if (nowMs() > endMs) break;
    }
    return listing;
  }

  #read(id: number): LogEntry<Line> | Promise<LogEntry<Line>> {
    return this.#openEntries.get(id) ?? this.#source.read(id);
  }

  async #layOutOpen(listed: ListedEntries, toggled: ToggledEntries): Promise<OpenEntry[]> {
    const entries = new Map<number, LogEntry<Line>>();
    const open: OpenEntry[] = [];
    for (const id of Object.keys(toggled).map(Number)) {
      const position = countBelow(listed.count, listed.idAt, id);
      if (position === listed.count || listed.idAt(position) !== id || this.#source.nestingOf?.(id).group)
        continue;
      const entry = await this.#read(id);
      entries.set(id, entry);
      open.push({
        position,
        tree: new ValueTree(entry.value, toggled[id], { textLength: FIELD_TEXT_LENGTH }),
      });
    }
    this.#openEntries = entries;
    return open;
  }

  async #entryRow(id: number, filter: LogFilter, toggled: ToggledEntries): Promise<EntryRow<Line>> {
    const { text, value, line } = await this.#read(id);
    const nesting = this.#source.nestingOf?.(id) ?? { depth: 0 };
    const isToggled = id in toggled;
    const row = { id, tick: this.#source.tickOf(id), line: line(), isToggled };
    const expanded = childCount(value) > 0 && !nesting.group ? isToggled : undefined;
    // The results of a search are a flat list, whatever groups they are in.
    if (!filter.isEmpty) return { ...row, depth: 0, expanded, match: filter.findField(text, value) };
    return {
      ...row,
      depth: nesting.depth,
      expanded: nesting.group ? isGroupOpen(nesting, isToggled) : expanded,
    };
  }
}
