export { bundleSimulation, type BundleOptions, type BuiltSimulation } from "./bundle-simulation.ts";
export { hashOfCode, isTrustedCode, trustCode } from "./trust-store.ts";
