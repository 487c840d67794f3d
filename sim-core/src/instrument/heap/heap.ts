// A checkpoint is a copy of all that one module instance can reach: each object's fields, each closure's variables,
// each buffer's bytes. Restoring writes them back into the same objects. Nothing is serialised or made anew, so
// classes, closures, constants and identity need no help from the game.
//
// Taking one walks from the roots, and copies only what differs from the last copy of it. So checkpoints share most
// of their memory, and any of them can be dropped without harm to the others.
import { isReference } from "../../state/kinds.ts";
import type { Closure, ClosureRegistry } from "../closure-registry.ts";
import type { Copy } from "./copies.ts";
import { Globals } from "./globals.ts";
import { MemoryViews } from "./memory-views.ts";
import { type Layout, layoutOf, type Part } from "./parts.ts";
import { WeakEntries } from "./weak-entries.ts";

export interface HeapCheckpoint {
  readonly copies: readonly Copy[];
  readonly views: MemoryViews;
  /** What it could not copy, such as "a generator in `tasks`". A restore is right only if these have not moved since. */
  readonly omissions: readonly string[];
}

/** What the walk knows of an object from earlier checkpoints. */
interface Visit {
  object: object;
  layout: Layout;
  /** The latest copies, part by part. */
  copies: Copy[][];
  walkNumber: number;
  /** The nearest variable or field that leads to it. */
  name: string;
}

export class Heap {
  /** An estimate of the memory that the checkpoints hold which have not been released. */
  byteLength = 0;
  /** The WebAssembly memories and globals that the last checkpoint found. */
  wasmState: object[] = [];
  readonly registry: ClosureRegistry;
  /** The variables of the instance's modules. */
  readonly modules: Closure;
  readonly globals: Globals;
  private readonly visits = new Map<object, Visit>();
  private walkNumber = 0;

  /** Call it before the instance's modules run, so that it can tell their globals from the host's. */
  constructor(registry: ClosureRegistry, modules: Closure, code: string, globalObject?: object) {
    this.registry = registry;
    this.modules = modules;
    this.globals = new Globals(code, globalObject);
  }

  take(roots: readonly unknown[]): HeapCheckpoint {
    const { visits, globals } = this;
    const walkNumber = ++this.walkNumber;
    const copies: Copy[] = [];
    const reached: Visit[] = [];
    const omissions = new Set<string>();
    const reach = (object: object, name: string): void => {
      let visit = visits.get(object);
      if (!visit) {
        if (globals.belongsToHost(object)) return;
        visits.set(
          object,
          (visit = { object, layout: layoutOf(object, this.registry), copies: [], walkNumber: 0, name }),
        );
      }
      if (visit.walkNumber === walkNumber) return;
      visit.walkNumber = walkNumber;
      reached.push(visit);
    };
    const add = (copy: Copy, name: string): void => {
      copies.push(copy);
      const { values } = copy;
      for (let at = 0; at < values.length; at++) {
        const value = values[at];
        if (isReference(value)) reach(value, copy.nameAt(at) ?? name);
      }
    };
    const addParts = ({ copies: latest, name }: Visit, parts: readonly Part[], firstIndex: number): void => {
      for (let index = 0; index < parts.length; index++) {
        const part = parts[index];
        const pages = (latest[firstIndex + index] ??= []);
        const pageCount = part.count?.() ?? 1;
        if (pages.length > pageCount) pages.length = pageCount;
        for (let page = 0; page < pageCount; page++) {
          if (!pages[page]?.isCurrent()) pages[page] = part.copy(page, pages[page]);
          add(pages[page], name);
        }
      }
    };

    for (const root of [...roots, this.modules]) if (isReference(root)) reach(root, "state");
    for (const copy of globals.copy()) add(copy, "globalThis");
    const weak = new WeakEntries();
    let walkedCount = 0;
    do {
      for (; walkedCount < reached.length; walkedCount++) {
        const visit = reached[walkedCount];
        const { object, layout, name } = visit;
        addParts(visit, layout.parts, 0);
        for (const link of layout.links ?? []) if (isReference(link)) reach(link, name);
        if (layout.unrestorable) omissions.add(`${layout.unrestorable} in \`${name}\``);
        if (layout.isWeak) weak.addCollection(object);
      }
      for (const value of weak.findEntries(reached)) if (isReference(value)) reach(value, "a WeakMap");
    } while (walkedCount < reached.length);
    for (const copy of weak.copy(reached)) copies.push(copy);

    const binaries = reached.filter(({ layout }) => layout.isBinary);
    this.wasmState = reached.filter(({ layout }) => layout.isWasmState).map(({ object }) => object);
    const views = new MemoryViews(binaries.map(({ object }) => object));
    for (const visit of binaries) {
      const { bytes, parts } = visit.layout;
      if (bytes && !views.isMemoryBuffer(visit.object)) addParts(visit, bytes, parts.length);
    }

    for (const [object, visit] of visits) if (visit.walkNumber !== walkNumber) visits.delete(object);
    const checkpoint = { copies, views, omissions: [...omissions] };
    this.count(checkpoint, 1);
    return checkpoint;
  }

  /** Gives false if something could not be written back, such as a field of an object that has been frozen since. */
  restore({ copies, views }: HeapCheckpoint): boolean {
    const substitute = views.substitute();
    let isWhole = true;
    for (const copy of copies) if (!copy.restore(substitute)) isWhole = false;
    return isWhole;
  }

  /** The last checkpoint's copies of the objects that `root` leads to as data, and not by way of a function. */
  copiesOfData(root: unknown): Set<Copy> {
    const copies = new Set<Copy>();
    const objects = new Set([root]);
    for (const object of objects) {
      const visit = typeof object === "object" ? this.visits.get(object!) : undefined;
      for (const link of visit?.layout.links ?? []) objects.add(link);
      for (const pages of visit?.copies ?? []) {
        for (const copy of pages) {
          copies.add(copy);
          for (const value of copy.values) if (typeof value === "object") objects.add(value);
        }
      }
    }
    return copies;
  }

  release(checkpoint: HeapCheckpoint): void {
    this.count(checkpoint, -1);
  }

  private count({ copies }: HeapCheckpoint, change: 1 | -1): void {
    this.byteLength += change * 8 * copies.length;
    for (const copy of copies) {
      copy.holderCount += change;
      if (copy.holderCount === (change > 0 ? 1 : 0)) this.byteLength += change * copy.byteLength;
    }
  }
}
