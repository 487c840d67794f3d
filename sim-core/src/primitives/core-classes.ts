import { WideFixed } from "../math/wide-fixed.ts";
import { BoundedList } from "./bounded-list.ts";
import { EntityPool } from "./entity-pool.ts";
import { IdGenerator } from "./id-generator.ts";
import { Random } from "./random.ts";
import { SortedMap } from "./sorted-map.ts";
import { SortedSet } from "./sorted-set.ts";
import { Table } from "./table.ts";

/** For code that decodes what other programs wrote. Using this loads every class, and so completes `coreClasses`. */
export const allCoreClasses: Readonly<Record<string, new (...args: never[]) => object>> = {
  Fixed: WideFixed,
  Random,
  EntityPool,
  IdGenerator,
  SortedMap,
  SortedSet,
  BoundedList,
  Table,
};
