import { WideFixed } from "../math/wide-fixed.ts";
import { BoundedList } from "./bounded-list.ts";
import { EntityPool } from "./entity-pool.ts";
import { IdGenerator } from "./id-generator.ts";
import { Random } from "./random.ts";
import { SortedMap } from "./sorted-map.ts";
import { SortedSet } from "./sorted-set.ts";
import { Table } from "./table.ts";

/**
 * sim-core's own classes, by the name under their prototype's `CORE_TYPE`. Each holds only plain data in own
 * fields, so the codec can rebuild it from its prototype. Those fields are part of the file format.
 */
export const coreClasses: Readonly<Record<string, new (...args: never[]) => object>> = {
  Fixed: WideFixed,
  Random,
  EntityPool,
  IdGenerator,
  SortedMap,
  SortedSet,
  BoundedList,
  Table,
};
