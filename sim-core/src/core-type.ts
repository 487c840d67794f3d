/**
 * The key under which the prototype of each of sim-core's own types holds its name. A bundle has its own
 * copy of sim-core, so `instanceof` cannot recognise them.
 */
export const CORE_TYPE: unique symbol = /* @__PURE__ */ Symbol.for("retick.type");

export function coreTypeOf(value: object): string | undefined {
  return (value as { [CORE_TYPE]?: string })[CORE_TYPE];
}
