export { bundleSimulation, type BundleOptions } from "./bundle-simulation.ts";
export type { BuiltSimulation } from "./link.ts";
export { hashOfCode, isTrustedCode } from "./trust-store.ts";
export { packageRoot } from "./package-root.ts";
export { isWithin } from "./source-names.ts";
export { userFolder } from "./user-folder.ts";
export { findBuild, isOwnBuild, type BuildSearch } from "./builds-folder.ts";
