export { BoundedList } from "./bounded-list.ts";
export { Entity } from "./entity.ts";
export { EntityPool } from "./entity-pool.ts";
export { IdGenerator } from "./id-generator.ts";
export {
  compareBy,
  compareKeys,
  descending,
  sortBy,
  sortById,
  type SortField,
  type SortKey,
} from "./ordering.ts";
export { Random } from "./random.ts";
export type { Seed } from "./seed.ts";
export { SortedMap } from "./sorted-map.ts";
export { SortedSet } from "./sorted-set.ts";
export { Table } from "./table.ts";
export type { ColumnType, TableRow, TableSchema } from "./table-columns.ts";
export { Tick, TickDelta } from "./tick.ts";
