export { bundleSimulation, type BundleOptions, type BuiltSimulation } from "./bundle-simulation.ts";
export { hashOfCode, isTrustedCode } from "./trust-store.ts";
export { packageRoot } from "./package-root.ts";
export { isWithin } from "./source-names.ts";
export { userFolder } from "./user-folder.ts";
