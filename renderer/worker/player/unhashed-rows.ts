// The part of the state views that no hash covers: private and ignored fields, the variables of functions, `$live`
// and `$vars`. Reading them costs a rewrite of the code and a run from the first tick, so until the user opens one,
// there are only closed rows that stand for them.
import {
  caveatOnStart,
  type Evaluator,
  hidesMembers,
  isFunctionMark,
  leavesHashedState,
  LIVE_PATH,
  noHeap,
  reveal,
  type Revealed,
  unhashedMembersOf,
  VARIABLES_PATH,
} from "#internal";
import {
  ABSENT,
  type Frame,
  isRetickError,
  kindOf,
  parsePath,
  type ShownState,
  type WorkOptions,
} from "retick";
import { ancestorsOf, isWithin } from "../../protocol/paths.ts";
import type { TablePage, TableQuery } from "../../protocol/table.ts";
import type { TreePage, TreeQuery, TreeRow } from "../../protocol/views.ts";
import { readSegments } from "../values.ts";
import type { ShownTick } from "./shown-ticks.ts";
import { TableRows } from "./table-rows.ts";
import { TreeRows } from "./tree-rows.ts";

const ROOTS = [LIVE_PATH, VARIABLES_PATH];
/** The row for the private fields of the state itself, whose names are not known yet. */
const PRIVATE_FIELDS = "#private";

export const isUnhashed = ({ shown }: Frame, path: string): boolean =>
  leavesHashedState(shown.data, parsePath(path));

/** One tick with what has been opened. */
interface Opened {
  revealed: Revealed;
  before: Revealed | undefined;
  /** The state's fields and the open roots, in one object. */
  data: unknown;
  tree?: TreeRows;
  table?: TableRows;
}

function withRoots({ data, roots }: Revealed): unknown {
  if (Object.keys(roots).length === 0) return data;
  return kindOf(data) === "object" ? { ...(data as object), ...roots } : roots;
}

const rootsOf = (paths: readonly string[]): string[] =>
  ROOTS.filter((root) => paths.some((path) => isWithin(path, root)));

export class UnhashedRows {
  readonly #evaluator: Evaluator;
  /** The last two ticks that were read, with the same roots. */
  #kept: Revealed[] = [];
  #last: Opened | undefined;
  /** What the rows on the screen are made of. */
  #opened: Opened | undefined;
  #notice: string | undefined;

  constructor(evaluator: Evaluator) {
    this.#evaluator = evaluator;
  }

  dropAfter(tick: number): void {
    this.#kept = this.#kept.filter((revealed) => revealed.tick <= tick);
  }

  /** Reads from the heap what these rows need, if anything. Call it before asking for them. */
  async prepare(
    frame: Frame,
    tree: TreeQuery,
    table: TableQuery | undefined,
    work: WorkOptions,
  ): Promise<void> {
    const expanded = new Set(tree.expanded);
    const open = tree.expanded.filter((path) => ancestorsOf(path).every((outer) => expanded.has(outer)));
    const listed = table?.path ?? table?.around;
    const paths = [...open, ...(listed === undefined ? [] : [listed])].filter((path) =>
      isUnhashed(frame, path),
    );
    const isWanted =
      paths.length > 0 || open.some((path) => hidesMembers(readSegments(frame.shown.data, parsePath(path))));
    const { selectedPath } = tree;
    // A selected field under `$vars` does not keep that open.
    const selectsMember =
      selectedPath !== undefined && isUnhashed(frame, selectedPath) && rootsOf([selectedPath]).length === 0;
    this.#opened = this.#notice = undefined;
    try {
      if (isWanted || selectsMember) this.#opened = await this.#open(frame, rootsOf(paths), work);
      if (this.#opened) this.#notice = caveatOnStart(this.#evaluator.engine.replay);
    } catch (error) {
      if (!isRetickError(error) || error.code === "cancelled") throw error;
      this.#notice = error.message;
    }
  }

  /** What a search or a copy reads: all that is open, and what `path` leads to. */
  async dataFor(frame: Frame, path: string | undefined, work: WorkOptions): Promise<unknown> {
    const opened = this.#opened?.revealed.tick === frame.tick ? this.#opened : undefined;
    if (path === undefined || !isUnhashed(frame, path)) return opened?.data ?? frame.shown.data;
    const roots = rootsOf([path, ...Object.keys(opened?.revealed.roots ?? {})]);
    return (await this.#open(frame, roots, work)).data;
  }

  treePage({ frame, tree }: ShownTick, query: TreeQuery): TreePage {
    const opened = this.#opened;
    const stateOf = ({ data, random }: Revealed): ShownState => ({ data, random });
    const rows = opened
      ? (opened.tree ??= new TreeRows(stateOf(opened.revealed), opened.before && stateOf(opened.before)))
      : tree;
    const extra = Object.fromEntries(
      this.#extraNames(frame).map((name) => [name, opened?.revealed.roots[name]]),
    );
    const page = rows.page(query, { value: extra, before: opened?.before?.roots });
    const mark = (row: TreeRow): TreeRow =>
      this.#marked(row, frame, query.expanded.includes(row.path), extra);
    return { ...page, rows: page.rows.map(mark), notice: this.#notice };
  }

  tablePage(shown: ShownTick, query: TableQuery): TablePage {
    const { frame } = shown;
    const opened = this.#opened;
    if (!opened) return (shown.table ??= new TableRows(frame.shown.data, shown.before?.data)).page(query);
    const page = (opened.table ??= new TableRows(
      opened.data,
      opened.before && withRoots(opened.before),
    )).page(query);
    const unhashedColumns = page.columns.filter((_, column) =>
      page.rows.some(({ cells }) => cells[column] && isUnhashed(frame, cells[column].path)),
    );
    const hasUnhashedCells = page.cells !== undefined && isUnhashed(frame, page.path!);
    return { ...page, unhashedColumns: hasUnhashedCells ? page.columns : unhashedColumns };
  }

  #marked(row: TreeRow, frame: Frame, expanded: boolean, extra: Record<string, unknown>): TreeRow {
    const segments = parsePath(row.path);
    const value = readSegments(frame.shown.data, segments);
    if (value !== ABSENT) {
      if (!hidesMembers(value)) return row;
      // The text of a function's mark says it already.
      const unhashed = !isFunctionMark(value) ? "part" : row.expanded === undefined ? undefined : "all";
      return { ...row, unhashed, expanded: this.#opened ? row.expanded : expanded };
    }
    if (!leavesHashedState(frame.shown.data, segments)) return row;
    const name = row.depth === 0 && segments[0].kind === "field" ? segments[0].name : "";
    if (!Object.hasOwn(extra, name)) return { ...row, unhashed: "all" };
    if (extra[name] !== undefined) return { ...row, unhashed: "all", expanded };
    const text = this.#evaluator.engine.canSimulate ? "" : "needs the code";
    return { ...row, kind: "undefined", text, change: undefined, unhashed: "all", expanded };
  }

  /** The names of the rows that follow the hashed ones. */
  #extraNames({ shown: { data, isImported } }: Frame): string[] {
    if (isImported) return [];
    const { inspect, save } = this.#evaluator.engine.lastMachine?.simulation ?? {};
    const members = this.#opened
      ? []
      : unhashedMembersOf(data).flatMap(({ kind, key }) => key ?? (kind === "private" ? PRIVATE_FIELDS : []));
    const roots = inspect || save || this.#opened?.revealed.roots[LIVE_PATH] ? ROOTS : [VARIABLES_PATH];
    return [...members, ...roots.filter((root) => leavesHashedState(data, parsePath(root)))];
  }

  async #open(frame: Frame, roots: string[], work: WorkOptions): Promise<Opened> {
    const { tick } = frame;
    const kept = this.#kept.filter((revealed) => Object.keys(revealed.roots).join() === roots.join());
    const at = (wanted: number): Revealed | undefined => kept.find((revealed) => revealed.tick === wanted);
    const firstTick = Math.max(tick - 1, this.#evaluator.engine.replay.firstTick);
    const missing = [firstTick, tick].filter((wanted) => !at(wanted));
    if (missing.length > 0)
      kept.push(
        ...(await reveal(this.#evaluator, { firstTick: missing[0], lastTick: missing.at(-1)!, roots }, work)),
      );
    this.#kept = kept.filter((revealed) => revealed.tick === tick || revealed.tick === tick - 1);
    const [revealed, before] = [at(tick), at(tick - 1)];
    if (revealed?.hash !== frame.snapshot.hash) throw noHeap(roots.at(0), tick);
    if (this.#last?.revealed !== revealed) this.#last = { revealed, before, data: withRoots(revealed) };
    return this.#last;
  }
}
