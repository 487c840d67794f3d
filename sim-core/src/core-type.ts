/**
 * The key under which the prototype of each of sim-core's own types holds its name. A bundle has its own
 * copy of sim-core, so `instanceof` cannot recognise them.
 */
export const CORE_TYPE: unique symbol = /* @__PURE__ */ Symbol.for("retick.type");

/**
 * sim-core's own classes, by the name under their prototype's `CORE_TYPE`. Each holds only plain data in own fields, so
 * the codec can rebuild it from its prototype. Those fields are part of the file format. A class enters itself as its
 * module loads, so a game that records carries only those that it uses.
 */
export const coreClasses: Record<string, new (...args: never[]) => object> = {};

export function coreTypeOf(value: object): string | undefined {
  return (value as { [CORE_TYPE]?: string })[CORE_TYPE];
}
