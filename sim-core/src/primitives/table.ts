import { CORE_TYPE, coreClasses } from "../core-type.ts";
import { RetickError } from "../errors.ts";
import { checkInteger } from "./check-integer.ts";
import { Entity } from "./entity.ts";
import {
  type Cells,
  checkCell,
  type ColumnArrays,
  createColumn,
  type TableRow,
  type TableSchema,
} from "./table-columns.ts";

/**
 * Typed-array columns with a row for each entity, at the entity's index. The arrays are never replaced, so a
 * loop may hold them. Rows come in the order of their indexes, whatever the order of insertion.
 */
export class Table<const Schema extends TableSchema> {
  /** How many rows it has. Read it only. */
  size = 0;
  /** By index: the row's entity, or `Entity.NONE` for a vacant row, whose cells are all 0. */
  readonly entities: ArrayLike<Entity>;
  readonly columns: { readonly [Name in keyof Schema]: ColumnArrays[Schema[Name]] };
  readonly types: Schema;

  /** Give the entities' pool the same capacity. */
  constructor(capacity: number, types: Schema) {
    checkInteger("A table's capacity", capacity, 0, Entity.MAX_INDEX);
    const columns = Object.entries(types).map(([name, type]) => [name, createColumn(name, type, capacity)]);
    this.entities = new Uint32Array(capacity).fill(Entity.NONE) as ArrayLike<number> as ArrayLike<Entity>;
    this.columns = Object.fromEntries(columns);
    this.types = { ...types };
  }

  get [CORE_TYPE](): string {
    return "Table";
  }

  get capacity(): number {
    return this.entities.length;
  }

  has(entity: Entity): boolean {
    return entity !== Entity.NONE && this.entities[Entity.index(entity)] === entity;
  }

  /** Adds a row and returns its index. A cell that is left out is 0, or `Entity.NONE` in a column of entities. */
  add(entity: Entity, row: Partial<TableRow<Schema>> = {}): number {
    const index = this.vacantIndexFor(entity);
    for (const name of Object.keys(row)) {
      this.cellsOf(name);
      if (row[name] !== undefined) checkCell(name, this.types[name], row[name]);
    }
    for (const name of Object.keys(this.types)) {
      const given = Object.hasOwn(row, name) ? (row[name] as number | undefined) : undefined;
      this.cellsOf(name)[index] = given ?? (this.types[name] === "entity" ? Entity.NONE : 0);
    }
    (this.entities as Cells)[index] = entity;
    this.size++;
    return index;
  }

  /** Returns false, and changes nothing, if the entity has no row. */
  delete(entity: Entity): boolean {
    if (!this.has(entity)) return false;
    const index = Entity.index(entity);
    for (const name of Object.keys(this.types)) this.cellsOf(name)[index] = 0;
    (this.entities as Cells)[index] = Entity.NONE;
    this.size--;
    return true;
  }

  clear(): void {
    for (const entity of this) this.delete(entity);
  }

  /** Where the entity's cells are in `columns`. Throws if it has no row, as when the handle is stale. */
  indexOf(entity: Entity): number {
    if (this.has(entity)) return Entity.index(entity);
    throw new RetickError(
      "misuse",
      `The table has no row for the entity ${Entity.toString(entity)}: it was deleted or never added. ` +
        "Test with has() first.",
    );
  }

  get<Name extends keyof Schema & string>(entity: Entity, name: Name): TableRow<Schema>[Name] {
    return this.cellsOf(name)[this.indexOf(entity)] as TableRow<Schema>[Name];
  }

  /** An integer column wraps and truncates as its typed array does. */
  set<Name extends keyof Schema & string>(entity: Entity, name: Name, value: TableRow<Schema>[Name]): void {
    const cells = this.cellsOf(name);
    checkCell(name, this.types[name], value);
    cells[this.indexOf(entity)] = value;
  }

  /** A copy of the entity's cells. */
  row(entity: Entity): TableRow<Schema> {
    const index = this.indexOf(entity);
    const cells = Object.keys(this.types).map((name) => [name, this.cellsOf(name)[index]]);
    return Object.fromEntries(cells);
  }

  /** Rows may be added and deleted meanwhile. */
  forEach(visit: (entity: Entity, index: number) => void): void {
    const { entities } = this;
    for (let index = 0; index < entities.length; index++) {
      if (entities[index] !== Entity.NONE) visit(entities[index], index);
    }
  }

  *[Symbol.iterator](): IterableIterator<Entity> {
    const { entities } = this;
    for (let index = 0; index < entities.length; index++) {
      if (entities[index] !== Entity.NONE) yield entities[index];
    }
  }

  private cellsOf(name: string): Cells {
    if (Object.hasOwn(this.columns, name)) return this.columns[name] as Cells;
    const known = Object.keys(this.types).join(", ");
    throw new RetickError("misuse", `The table has no column "${name}". Its columns are ${known}.`);
  }

  private vacantIndexFor(entity: Entity): number {
    if (!Entity.isValid(entity)) {
      throw new RetickError("misuse", `${String(entity)} is not an entity. Take one from an EntityPool.`);
    }
    const index = Entity.index(entity);
    if (this.entities[index] === Entity.NONE) return index;
    const problem = `Cannot add the entity ${Entity.toString(entity)} to the table`;
    if (index >= this.capacity) {
      throw new RetickError(
        "limit",
        `${problem}, whose capacity is ${this.capacity}. Give the table and the pool the same capacity.`,
      );
    }
    const holder = Entity.toString(this.entities[index]);
    throw new RetickError(
      "misuse",
      `${problem}, because the entity ${holder} has the same index. Delete that one first.`,
    );
  }
}

coreClasses.Table = Table;
