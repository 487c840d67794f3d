import { WideFixed } from "../math/wide-fixed.ts";
import { Random } from "./random.ts";

/**
 * sim-core's own classes, by the name under their prototype's `CORE_TYPE`. Each holds only plain data in own
 * fields, so the codec can rebuild it from its prototype. Those fields are part of the file format.
 */
export const coreClasses: Readonly<Record<string, new (...args: never[]) => object>> = {
  Fixed: WideFixed,
  Random,
};
