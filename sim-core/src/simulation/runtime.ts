import { coreClasses } from "../core-type.ts";
import { PORTABLE_MATH_VERSION, portableMath } from "../math/portable/index.ts";
import { Random } from "../primitives/index.ts";
import type { MathFunctions } from "./ambient/handler.ts";

/** The version of what passes between a bundle and the player. */
export const BUNDLE_INTERFACE_VERSION = 1;

/** The parts of sim-core that decide a run's bits. Replay takes them from the bundle, so they never change. */
export interface BundleRuntime {
  readonly interfaceVersion: number;
  readonly mathVersion: number;
  readonly portableMath: MathFunctions;
  readonly Random: typeof Random;
  readonly coreClasses: Readonly<typeof coreClasses>;
}

export const bundleRuntime: BundleRuntime = {
  interfaceVersion: BUNDLE_INTERFACE_VERSION,
  mathVersion: PORTABLE_MATH_VERSION,
  portableMath,
  Random,
  coreClasses,
};
