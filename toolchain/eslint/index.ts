import { noApproximateMath, noFloatArithmetic } from "./rules/arithmetic.ts";
import { noAsync, noThreads } from "./rules/concurrency.ts";
import { noFixedConversion, noFixedKey, noFixedOperators } from "./rules/fixed.ts";
import { noModuleState } from "./rules/module-state.ts";
import { noUnorderedIteration, noUnstableSort } from "./rules/order.ts";
import { ambientReason, noClock, noRandomId, noUnseededRandom } from "./rules/outside-values.ts";
import type { ESLint, Linter } from "eslint";

const RECOMMENDED = {
  "no-approximate-math": noApproximateMath,
  "no-clock": noClock,
  "no-unseeded-random": noUnseededRandom,
  "no-random-id": noRandomId,
  "no-unordered-iteration": noUnorderedIteration,
  "no-unstable-sort": noUnstableSort,
  "no-async": noAsync,
  "no-threads": noThreads,
  "no-module-state": noModuleState,
  "no-fixed-operators": noFixedOperators,
  "no-fixed-key": noFixedKey,
  "no-fixed-conversion": noFixedConversion,
  "ambient-reason": ambientReason,
};
const STRICT = { ...RECOMMENDED, "no-float-arithmetic": noFloatArithmetic };

/** Flat configs that name no files: give them the `files` of the simulation. */
type Presets = Record<"recommended" | "strict", Linter.Config>;

export const configs = {} as Presets;
// typescript-eslint's types for a rule describe more syntax than ESLint's own do.
export const rules = STRICT as unknown as NonNullable<ESLint.Plugin["rules"]>;

const plugin: ESLint.Plugin & { configs: Presets } = { meta: { name: "retick" }, rules, configs };

function preset(name: string, chosen: object): Linter.Config {
  const levels = Object.keys(chosen).map((rule) => [`retick/${rule}`, "error"]);
  return { name: `retick/${name}`, plugins: { retick: plugin }, rules: Object.fromEntries(levels) };
}

configs.recommended = preset("recommended", RECOMMENDED);
configs.strict = preset("strict", STRICT);

export default plugin;
